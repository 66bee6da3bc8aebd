# A comment.
_spec = option("params")?.oxr?.spec or {}
_items = []
if _spec.n > 2 and not False:
    _items += [{n = i ** 2 // 3 % 5} for i in range(_spec.n) if i != 1]
elif _spec.s in ["a"]:
    _items = [*_items, 1 << 2]  # Another.
else:
    assert _spec is not None, "no"
f = lambda x: int, y = 1.5 -> any {
    x if x <= 0 else f(x - 1) + y
}
items = _items
d = {**{k: v for k, v in {a = 1}}, if True: b = r'\d'[::-1], "c": Undefined}
q = [all x in [1] {x}, any k, v in d {v}, map x in "ab" {x * 2}, filter x in [0, 1] {x}, f(2) as float]
