// Each expected result here is what the official engine of that version printed.

#include "kcl/eval/run_program.h"

namespace crosscheck::kcl::test {

TEST_CASE("kcl values: a loop variable replaces a bare key of its name") {
  const char* const program = R"kcl(
x = [{name = name} for name in ["a"]]
)kcl";
  check_result(program, R"({"x":[{"a":"a"}]})");
}

TEST_CASE("kcl values: later entries read earlier ones") {
  const char* const program = R"kcl(
x = {a = 1, b = a + 1, m = {c = b}}
)kcl";
  check_result(program, R"({"x":{"a":1,"b":2,"m":{"c":2}}})");
}

TEST_CASE("kcl values: a dotted key merges into, and so changes, a shared dict") {
  const char* const program = R"kcl(
_l = {a = 1}
x = {l = _l, l.b = 2}
y = _l
)kcl";
  check_result(program, R"({"x":{"l":{"a":1,"b":2}},"y":{"a":1,"b":2}})");
}

TEST_CASE("kcl values: dotted keys are not nested inside a key or the condition of an entry") {
  check_result("x = {if {m.l = 1} == {m = 1}: b.c = 2}", R"({"x":{"b":{"c":2}}})");
  check_result(R"(x = {if str({a.b = 1, a.c = 2}) == str({a = 2}): y = 1})", R"({"x":{"y":1}})");
  check_result("x = {str({a.b = 1}) = 1}", R"({"x":{"{'a': 1}":1}})");
  check_result("x = [if {a.b = 1}.a.b == 1: 1]", R"({"x":[1]})");
  check_result("x = {if {a.b = 1}.a.b == 1: y = 1}", kFails);
  for (const char* const refused : {R"(x = {if "a" in {m.l += [1]}: b = 2})", "x = {if {a.b = 1, c = a}: y = 1}",
                                    "x = {\nif False: c = 1\nelif {a.b = 1}.a == 1: e = 1\n}",
                                    "schema I:\n    b: int\nschema S:\n    a: I\nx = {if S {a.b = 1}: y = 1}"}) {
    Sources sources;
    CompileRequest request;
    request.inline_sources = {sources.add("main.k", refused)};
    CHECK_MESSAGE(Engine(sources).compile(request).module == nullptr, refused);
  }
}

TEST_CASE("kcl values: unpacking copies") {
  const char* const program = R"kcl(
_l = {m = {a = 1}}
x = {**_l, m.b = 2}
y = _l
)kcl";
  check_result(program, R"({"x":{"m":{"a":1,"b":2}},"y":{"m":{"a":1}}})");
}

TEST_CASE("kcl values: each operator merges in its own way") {
  const char* const program = R"kcl(
x = {a = 1, l = [1], m = {p = 1}} | {a = 2, l += [2], m: {q = 2}}
y = {m = {p = 1}} | {m = {q = 2}}
z = [1, 2, 3] | [None, 5]
)kcl";
  check_result(program, R"({"x":{"a":2,"l":[1,2],"m":{"p":1,"q":2}},"y":{"m":{"q":2}},"z":[1,5,3]})");
}

TEST_CASE("kcl values: an index in a key edits a list") {
  const char* const program = R"kcl(
x = {l = [1, 2, 3], l[0] = 9, l[1] += [7], l[-1] = Undefined}
)kcl";
  check_result(program, R"({"x":{"l":[9,7,2]}})");
}

TEST_CASE("kcl values: decoded data merges like a colon") {
  const char* const program = R"kcl(
import json
x = {replicas = 1} | json.decode('{"replicas": 3}')
)kcl";
  check_result(program, kFails);
}

TEST_CASE("kcl values: assignment shares a dict only in 0.12.3") {
  const char* const program = R"kcl(
_a = {x = 1}
_h = {k = _a}
_h.k.y = 2
a = _a
)kcl";
  check_results(program, R"({"a":{"x":1,"y":2}})", R"({"a":{"x":1}})");
}

TEST_CASE("kcl values: appending to one list twice gives two separate lists") {
  const char* const program = R"kcl(
_a = [1] + [2, 3, 4]
_b = _a + [5]
_c = _a + [6]
_b[0] = 9
x = [_a, _b, _c]
)kcl";
  check_result(program, R"({"x":[[1,2,3,4],[9,2,3,4,5],[1,2,3,4,6]]})");
}

TEST_CASE("kcl values: calling something that is not a function is Undefined") {
  const char* const program = R"kcl(
_d: any = {type = "Ready"}
x = [_d.get("type") == "Ready", _d.get("type") == Undefined]
)kcl";
  check_result(program, R"({"x":[false,true]})");
}

TEST_CASE("kcl values: an optional read is None on an empty dict and Undefined on any other") {
  const char* const program = R"kcl(
_full: any = {a = 1}
_empty: any = {}
x = [_full?.b == Undefined, _empty?.b == None, _empty?["b"], _empty?.b?.c]
)kcl";
  check_result(program, R"({"x":[true,true,null,null]})");
}

TEST_CASE("kcl values: filter moves the last entry of a dict into the gap") {
  const char* const program = R"kcl(
x = filter k, v in {a = 1, b = 2, c = 3, d = 4} { v != 1 }
y = filter i, v in [1, 2, 1] { i != 0 }
z = [all v in [] { False }, any v in [0, 1] { v }, map v in [1, 2] { v * 2 if v > 1 }]
)kcl";
  check_result(program, R"({"x":{"d":4,"b":2,"c":3},"y":[1,2],"z":[true,true,[4]]})");
}

TEST_CASE("kcl values: integer division rounds down") {
  const char* const program = R"kcl(
x = [-7 // 2, -7 % 2, 7 % -2, 7 / 2, 2 ** 10, 1 << 4, ~5, 6 & 3, 6 ^ 3, 6 | 3, 1 < 2 <= 2]
)kcl";
  check_result(program, R"({"x":[-4,1,-1,3.5,1024,16,-6,2,5,7,true]})");
}

TEST_CASE("kcl values: integers do not overflow silently") {
  const char* const program = R"kcl(
_n = 9223372036854775807
x = _n + 1
)kcl";
  check_result(program, kFails);
}

TEST_CASE("kcl values: slices count characters") {
  const char* const program = R"kcl(
x = ["héllo"[1], "héllo"[::-1], "hello"[-3:99], [1, 2, 3, 4][3:0:-2], [1, 2][5:], [c for c in "hé"]]
)kcl";
  check_result(program, R"({"x":["é","olléh","llo",[4,2],[],["h","é"]]})");
}

TEST_CASE("kcl values: units keep their spelling and never compare equal") {
  const char* const program = R"kcl(
x = [int(2Ki), "${2Ki}", [1k] == [1k]]
)kcl";
  check_result(program, R"({"x":[2048,"2Ki",false]})");
}

TEST_CASE("kcl values: a type alias renames a bare key") {
  const char* const program = R"kcl(
type Name = str
x = {Name = 1, "Name" = 2}
)kcl";
  check_result(program, R"({"x":{"str":1,"Name":2}})");
}

TEST_CASE("kcl values: a lambda keeps the values that it was made with") {
  const char* const program = R"kcl(
adder = lambda n { lambda m { n + m } }
_two = adder(2)
x = [_two(1), adder(5)(1), _two(m=3)]
)kcl";
  check_result(program, R"({"x":[3,6,5]})");
}

TEST_CASE("kcl values: a parameter hides an import only from 0.12.5") {
  const char* const program = R"kcl(
import math
f = lambda math: any { math.ceil }
x = typeof(f({ceil = 1}))
)kcl";
  check_results(program, R"({"x":"function"})", R"({"x":"int"})");
}

TEST_CASE("kcl values: a caught error leaves the program running") {
  const char* const program = R"kcl(
import runtime
check_it = lambda n {
    assert n > 1, "too small"
}
x = {a = 1, message = runtime.catch(lambda { [{a = 2, b = check_it(n)} for n in [1]] }), b = a}
)kcl";
  check_result(program, R"({"x":{"a":1,"message":"too small","b":1}})");
}

TEST_CASE("kcl replays: a public variable sees later assignments") {
  const char* const program = R"kcl(
_n = "first"
x = _n
_n = "second"
)kcl";
  check_result(program, R"({"x":"second"})");
}

TEST_CASE("kcl replays: a call in the last append repeats it in 0.12.3") {
  const char* const program = R"kcl(
f = lambda { 1 }
_i: any = ["A"]
if False:
    _i += ["B"]
_i += [f()]
x = _i
)kcl";
  check_results(program, R"({"x":["A",1,1]})", R"({"x":["A",1]})");
}

TEST_CASE("kcl replays: a replayed block loses an item in 0.12.3") {
  const char* const program = R"kcl(
f = lambda { 1 }
_items = []
if True:
    _s: any = ["A"]
    if False:
        _s += ["B"]
    _s += [f()]
    _items += _s
x = _items
)kcl";
  check_results(program, R"({"x":["A"]})", R"({"x":["A",1]})");
}

TEST_CASE("kcl replays: a skipped field assignment repeats a bystander in 0.12.3") {
  const char* const program = R"kcl(
_items = []
if True:
    _d = {a = 1}
    if False:
        _d.k = 2
    _items += [_d]
if False:
    _items += [{z = 1}]
x = _items
)kcl";
  check_results(program, R"({"x":[{"a":1},{"a":1}]})", R"({"x":[{"a":1}]})");
}

TEST_CASE("kcl replays: an early read repeats every append from 0.12.5") {
  const char* const program = R"kcl(
_i = []
n = len(_i)
_i += [1]
if True:
    _i += [2]
x = _i
)kcl";
  check_results(program, R"({"n":2,"x":[1,2]})", R"({"n":2,"x":[1,2,1,2]})");
}

TEST_CASE("kcl replays: a read in the block of the last assignment is not forward from 0.12.5") {
  const char* const program = R"kcl(
if True:
    _s = [1]
    y = _s
    _s += [2]
)kcl";
  check_results(program, R"({"y":[1,2]})", R"({"y":[1]})");
}

TEST_CASE("kcl replays: a sole assignment that was read early runs once from 0.12.5") {
  const char* const program = R"kcl(
x = _d
_d = [print("ran")]
)kcl";
  check_results(program, R"(ran;ran;{"x":[null]})", R"(ran;{"x":[null]})");
}

TEST_CASE("kcl replays: a schema sees a later global from 0.12.5") {
  const char* const program = R"kcl(
schema S:
    b?: int = d
s = S {}
d = 4
)kcl";
  check_results(program, R"({"s":{},"d":4})", R"({"s":{"b":4},"d":4})");
}

TEST_CASE("kcl schemas: attributes follow the config, in any order") {
  const char* const program = R"kcl(
schema S:
    c: int = b + 1
    b: int = a * 2
    a: int = 1
x = S {a = 5}
y = x | {a = 2}
)kcl";
  check_result(program, R"({"x":{"c":11,"b":10,"a":5},"y":{"c":5,"b":4,"a":2}})");
}

TEST_CASE("kcl schemas: bases run first and mixins last") {
  const char* const program = R"kcl(
mixin NameMixin:
    full = "${first}-${last}"
schema Base:
    first: str = "a"
    tags: [str] = ["base"]
schema Child(Base):
    mixin [NameMixin]
    last: str = "z"
    tags += ["child"]
x = Child {first = "b"}
)kcl";
  check_result(program, R"({"x":{"first":"b","tags":["base","child"],"last":"z","full":"b-z"}})");
}

TEST_CASE("kcl schemas: a dict becomes the instance that its type names") {
  const char* const program = R"kcl(
schema Port:
    number: int
    protocol_name: "TCP"
schema Service:
    ports: [Port]
    named?: {str:Port}
x = Service {ports = [{number = 1}], named.web.number = 2}
kind = typeof(x.ports[0])
)kcl";
  check_result(
      program,
      R"({"x":{"ports":[{"number":1,"protocol_name":"TCP"}],"named":{"web":{"number":2,"protocol_name":"TCP"}}},"kind":"Port"})");
}

TEST_CASE("kcl schemas: an index signature admits and checks other keys") {
  const char* const program = R"kcl(
schema Labels:
    [key: ...str]: str
    app: str = "web"
    check:
        key != "bad"
x = Labels {team = "a"}
)kcl";
  check_result(program, R"({"x":{"app":"web","team":"a"}})");
}

TEST_CASE("kcl schemas: an index signature's check refuses a key") {
  const char* const program = R"kcl(
schema Labels:
    [key: str]: str
    check:
        key != "bad"
x = Labels {bad = "a"}
)kcl";
  check_result(program, kFails);
}

TEST_CASE("kcl schemas: a base's check applies to its child") {
  const char* const program = R"kcl(
schema Base:
    n: int
    check:
        n > 0
schema Child(Base):
    m?: int
x = Child {n = 0}
)kcl";
  check_result(program, kFails);
}

TEST_CASE("kcl schemas: assigning to an attribute builds the instance again") {
  const char* const program = R"kcl(
schema S:
    a: int = 1
    b: int = a + 1
_s = S {}
_s.a = 5
x = _s
)kcl";
  check_result(program, R"({"x":{"a":5,"b":6}})");
}

TEST_CASE("kcl schemas: instances are listed in the order made") {
  const char* const program = R"kcl(
schema S[n]:
    a: int = n
_one = S(1)
_two = S(2) {}
x = S.instances()
)kcl";
  check_result(program, R"({"x":[{"a":1},{"a":2}]})");
}

TEST_CASE("kcl schemas: a rule checks its parents") {
  const char* const program = R"kcl(
rule Positive:
    _n > 0
rule Small(Positive):
    _n < 10
_n = 0
Small()
)kcl";
  check_result(program, kFails);
}

TEST_CASE("kcl schemas: a config changes a shared default from 0.12.5") {
  const char* const program = R"kcl(
_shared = [1]
schema S:
    l: [int] = _shared
x = S {l += [2]}
shared = _shared
)kcl";
  check_results(program, R"({"x":{"l":[1,2]},"shared":[1]})", R"({"x":{"l":[1,2]},"shared":[1,2]})");
}

TEST_CASE("kcl schemas: a default is built once, after the merge, from 0.12.5") {
  const char* const program = R"kcl(
schema Inner:
    a: int = 1
    _log = print("built")
schema Outer:
    inner: Inner = {a = 2}
x = Outer {inner.a = 5}
)kcl";
  check_results(program, R"(built;built;{"x":{"inner":{"a":5}}})", R"(built;{"x":{"inner":{"a":5}}})");
}

TEST_CASE("kcl schemas: a deprecated attribute cannot be set") {
  const char* const program = R"kcl(
schema S:
    @deprecated(version="2", reason="use b")
    a?: int
x = S {a = 1}
)kcl";
  check_result(program, kFails);
}

TEST_CASE("kcl schemas: a skipped assignment hides an attribute's default only in 0.12.3") {
  const char* const program = R"kcl(
schema S:
    b?: int = a
    a: int = 1
    if False:
        a = 2
x = S {}
)kcl";
  check_results(program, R"({"x":{"a":1}})", R"({"x":{"b":1,"a":1}})");
}

TEST_CASE("kcl schemas: a parameter stops hiding an attribute when its call ends") {
  const char* const program = R"kcl(
f = lambda b { 1 }
schema S:
    b: int = 3
    c: int = f(1) + b
x = S {}
)kcl";
  check_result(program, R"({"x":{"b":3,"c":4}})");
}

TEST_CASE("kcl schemas: a global that was read early stays one object") {
  const char* const program = R"kcl(
early = _e
_e = {}
schema S:
    m: any = _e
_s = S {m.k = 1}
x = _e
)kcl";
  check_results(program, R"({"early":{},"x":{}})", R"({"early":{},"x":{"k":1}})");
}

TEST_CASE("kcl schemas: a lambda's variable named like the attribute that calls it aborts the program") {
  const char* const program = R"kcl(
f = lambda m {
    r = {m = m}
}
schema S:
    m: any = f(1)
x = S {}
)kcl";
  check_result(program, kFails);
}

}  // namespace crosscheck::kcl::test
