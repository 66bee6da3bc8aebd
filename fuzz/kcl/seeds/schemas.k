type Level = "low" | "high"

protocol NamedProtocol:
    name: str

mixin LabelMixin for NamedProtocol:
    label: str = "${name}-x"

schema Base[n: int = 1]:
    """A base."""
    name: str
    size?: int | float = n * int(2Ki)
    @deprecated(strict=False)
    old?: bool

schema App(Base):
    mixin [LabelMixin]
    [...str]: any
    level: Level = "low"
    ports: [{str:int}] = [{http = 80}]

    check:
        len(name) < 9 if level == "low", "too long"

rule Positive:
    1 > 0

a: App {name = "a", ports += [{b: 1}]}
a: App {extra.deep = None}
b = a | {level = "high", ports = [{c = 2}]}
c = [x.name for x in App.instances()]
