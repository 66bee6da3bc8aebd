#include "kcl/check/check.h"

#include <fmt/core.h>

#include <initializer_list>
#include <random>

#include "kcl/check/type.h"
#include "kcl/engine.h"
#include "support/check.h"

namespace crosscheck::test {
namespace {

using kcl::Version;

/// A line `LINE: MESSAGE (FIX)` for each compile error.
std::string compile_errors(const std::string& program, Version version = kcl::kLatestVersion) {
  Sources sources;
  const kcl::Engine engine(sources);
  std::string text;
  for (const report::Finding& finding :
       engine.compile({.version = version, .inline_sources = {sources.add("main.k", program)}}).findings) {
    text += fmt::format("{}: {} ({})\n", sources.locate(finding.origin).line, finding.message, finding.fix);
  }
  return text;
}

struct IllTyped {
  const char* program;
  const char* error;
};

void check_rejected(std::initializer_list<IllTyped> cases) {
  for (const IllTyped& ill_typed : cases) {
    INFO(std::string(ill_typed.program));
    for (const Version version : kcl::kAllVersions)
      CHECK_CONTAINS(compile_errors(ill_typed.program, version), ill_typed.error);
  }
}

void check_accepted(std::initializer_list<const char*> programs) {
  for (const char* program : programs) {
    INFO(std::string(program));
    for (const Version version : kcl::kAllVersions) CHECK(compile_errors(program, version) == "");
  }
}

TEST_CASE("unknown names get a suggestion") {
  check_rejected({
      {"_replicas = 1\nx = _replcas", "2: `_replcas` is not defined (did you mean `_replicas`?)"},
      {"x = true", "1: `true` is not defined (did you mean `True`?)"},
      {"x = yaml.encode(1)", "1: `yaml` is not defined (add `import yaml`)"},
      {"import math\nx = math.cel(1)", "2: module math has no attribute `cel` (did you mean `ceil`?)"},
      {"x = 'a'.uper()", "1: str has no attribute `uper` (did you mean `upper`?)"},
      {"schema S:\n    name: str\ns = S {\n    nmae = 'a'\n}",
       "4: schema S has no attribute `nmae` (did you mean `name`?)"},
      {"schema S:\n    name: str\ns = S {}\nx = s.nam", "4: S has no attribute `nam` (did you mean `name`?)"},
      {"x = sorted([], revers=True)", "1: `sorted` has no parameter `revers` (did you mean `reverse`?)"},
      {"x = [i for i in [1]]\ny = i", "2: `i` is not defined"},
      {"x = [1].append(2)", "1: [int] has no attribute `append`"},
  });
}

TEST_CASE("public names are assigned once, and private ones keep their type") {
  check_rejected({
      {"a = 1\na = 2", "2: `a` cannot be changed"},
      {"a = 1\na += 2", "2: `a` cannot be changed"},
      {"a = {}\na.b = 2", "2: `a` cannot be changed"},
      {"_a = 1\n_a = 'b'", "2: expected int, got \"b\""},
      {"_a = [1]\n_a += ['b']", "2: expected [int], got [int | str]"},
      {"_a: int = 1\n_a: str = 'b'", "2: the type of `_a` cannot change from int to str"},
      {"a: 'x' | 'y' = 'z'", R"(1: expected "x" | "y", got "z")"},
      {"type int = str", "1: `int` is the name of a built-in type"},
      {"import math as m\nimport json as m", "2: `m` already names another import"},
  });
  check_accepted({"_a = None\n_a = 1", "_a = 1.5\n_a = 1", "_a = []\n_a += ['b']", "a: int = None", "b = a\na = 1"});
}

TEST_CASE("operators need fitting operands") {
  check_rejected({
      {"x = 1 + 'a'", "1: `+` cannot be applied to int and str"},
      {"x = 1 / 0", "1: division by zero"},
      {"x = 'a' < 'b'", "1: `<` cannot be applied to str and str"},
      {"x = 1 in 2", "1: `in` cannot be applied"},
      {"x = -'a'", "1: `-` cannot be applied"},
      {"x = [1] | {}", "1: `|` cannot be applied"},
      {"x = 1 as str", "1: `as` only narrows a type"},
      {"x = [*1]", "1: `*` unpacks a list"},
      {"x = {**[1]}", "1: `**` unpacks a dict"},
      {"x = {a += 1}", "1: `+=` in a config adds a list"},
      {"x = {1: 2}", "1: a key must be a string"},
      {"x = [1]['a']", "1: expected int"},
      {"x = {}[1:]", "1: only a list or a string can be sliced"},
      {"x = [i for i in 1]", "1: a loop cannot go over 1"},
      {"x = [i for i, j, k in [1]]", "1: a loop has one or two variables"},
      {"assert False, 1", "1: expected str"},
  });
  check_accepted({"x = 'a' * 2", "x = None | {}", "x = option('a') + 1", "x = [k + v for k, v in {a = 'b'}]"});
}

TEST_CASE("calls are checked against signatures") {
  check_rejected({
      {"f = lambda a: int { a }\nx = f('b')", "2: expected int"},
      {"f = lambda a { a }\nx = f()", "2: `f` needs 1 argument, not 0"},
      {"f = lambda a { a }\nx = f(1, 2)", "2: `f` takes 1 argument, not 2"},
      {"f = lambda a { a }\nx = f(a=1, a=2)", "2: `f` is given `a` twice"},
      {"f = lambda a = 1, b { a }", "1: a parameter with a default comes before one without"},
      {"f = lambda -> str {\n    1\n}", "2: expected str"},
      {"f = lambda {\n    if True:\n        1\n}", "2: a lambda must end with an expression"},
      {"f: (int) -> int = lambda a: str { 1 }", "1: expected (int) -> int"},
      {"a = 1\nx = a()", "2: a value of type int cannot be called"},
      {"x = len(1)", "1: expected str |"},
  });
}

TEST_CASE("schemas and their instances are checked") {
  check_rejected({
      {"schema S:\n    a: int\nschema S:\n    b: int", "3: `S` is declared twice"},
      {"schema A(B):\n    a: int\nschema B(A):\n    b: int", "1: `A` inherits from itself, through `B`"},
      {"schema A:\n    a: int\nschema B(A):\n    a: str", "4: the type of attribute `a` cannot change from int to str"},
      {"schema A:\n    a: int\nschema B(A):\n    a?: int", "4: the required attribute `a` cannot become optional"},
      {"mixin AMixin:\n    a: int\nschema B(AMixin):\n    b: int", "3: `AMixin` is a mixin"},
      {"schema A:\n    a: int\nschema B:\n    mixin [A]", "4: the name of a mixin must end in `Mixin`"},
      {"protocol P:\n    a: int", "1: the name of a protocol must end in `Protocol`"},
      {"schema A:\n    [str]: int\n    a: str", "3: attribute `a` is str, but the index signature allows only int"},
      {"schema A:\n    [int]: int", "2: the key of an index signature must be str"},
      {"schema A[a]:\n    a: int", "1: the parameter `a` has the name of an attribute"},
      {"@nope\nschema A:\n    a: int", "1: there is no such decorator"},
      {"schema A:\n    a: int = 'b'", "2: expected int"},
      {"schema A:\n    b: B\nschema B:\n    n: int\na = A {\n    b.n = 'x'\n}", "6: expected int"},
      {"schema A:\n    b: [B]\nschema B:\n    n: int\na = A {\n    b = [{m = 1}]\n}",
       "6: schema B has no attribute `m`"},
      {"schema A:\n    n: int\n_d = {m = 1}\na = A {**_d}", "4: schema A has no attribute `m`"},
      {"schema A:\n    n: int\na = A {\n    if False:\n        n = 'x'\n}", "5: expected int"},
      {"schema A:\n    [str]: int\na = A {x = 'y'}", "3: expected int"},
      {"schema A:\n    n: int\n_a = A {}\n_a.m = 1", "4: schema A has no attribute `m`"},
      {"schema A:\n    n: int\nrule R(A):\n    True", "3: a rule inherits only from rules"},
  });
  check_accepted({"mixin AMixin:\n    b: int = of_the_host",
                  "schema A:\n    a: int\nschema B(A):\n    b: int\nx: A = B {}",
                  "schema A:\n    n?: int\nx = A.instances()"});
}

TEST_CASE("the official engine's oddities are kept") {
  check_accepted({"a: int = 'point'", "x = 1 < 2 < nope", "print(end=nope)", "_a = 'x'\nb: 'y' = _a"});
  check_rejected({
      {"a: bool = not 'x'", "1: expected bool"},
      {"count = 1\na = 'x'.count('x')\nb = count + 1", "3: `+` cannot be applied"},
  });
}

TEST_CASE("versions differ in what they accept") {
  const std::string instances =
      "schema S:\n    a?: int\nx: [int] = [S {}, S {}, S {}, S {}, S {}, S {}, S {}, S {}, S {}, S {}, S {}]";
  for (const std::string& program : {std::string("x = [1] != [2]"), instances}) {
    CHECK(compile_errors(program, Version::k0_12_3) != "");
    CHECK(compile_errors(program, Version::k0_12_5) == "");
  }
  for (const char* program : {"x = f('a')\nf = lambda n: int { n }", "mixin AMixin:\n    a: any = Nope"}) {
    CHECK(compile_errors(program, Version::k0_12_3) == "");
    CHECK(compile_errors(program, Version::k0_12_5) != "");
  }
}

TEST_CASE("newer engines find a missing attribute without running the instance") {
  const std::string schema = "schema S:\n    a: int\n    b: int = 1\n";
  CHECK(compile_errors(schema + "f = lambda { S {} }") == "4: schema S requires `a` ()\n");
  CHECK(compile_errors(schema + "f = lambda { S {} }", Version::k0_12_3) == "");
  CHECK(compile_errors(schema + "x = {s: S {}, t.a = 1}") != "");
  for (const char* use :
       {"x = {s: S {}, s.a = 1}", "x = {s: S {}, s: {a = 1}}", "x = S {**{}}", "schema T:\n    s: S = S {}",
        "schema T(S):\n    c: int\nx = T {}", "schema T:\n    [str]: S = {a = 1}\nx = T {k: S {}}"}) {
    CHECK_MESSAGE(compile_errors(schema + use) == "", use);
  }
}

TEST_CASE("types that grow without bound are cut off, not followed") {
  std::string doubling = "_a0 = {x = 1}\n";
  std::string wide = "x: [int] = [";
  std::string dotted = "x = {a";
  for (int i = 1; i <= 600; ++i) {
    doubling += fmt::format("_a{0} = {{x = _a{1}, y = _a{1}, z = [_a{1}]}}\n", i, i - 1);
    wide += fmt::format("{}, ", i);
    dotted += ".a";
  }
  CHECK(compile_errors(doubling + "_b = _a600\n_b = {**_a600}") == "");
  CHECK(compile_errors(dotted + " = qqq}") == "1: `qqq` is not defined ()\n");
  CHECK(compile_errors(wide + "]") == "");
  CHECK_CONTAINS(compile_errors(wide + "'a']"), "expected [int], got [int | str]");
}

TEST_CASE("a chain of inheritance is limited, in either order") {
  std::string forwards = "schema S0:\n    a: int\n";
  std::string backwards = forwards;
  for (std::size_t i = 1; i <= kcl::check::kMaxAncestors + 1; ++i) {
    const std::string schema = fmt::format("schema S{}(S{}):\n    a: int\n", i, i - 1);
    forwards += schema;
    backwards.insert(0, schema);
  }
  CHECK(compile_errors(forwards) == "403: `S201` has more ancestors than the limit of 200 ()\n");
  CHECK(compile_errors(backwards) == "1: `S201` has more ancestors than the limit of 200 ()\n");
}

TEST_CASE("the number of errors is limited") {
  std::string program;
  for (std::size_t i = 0; i < kcl::kMaxTypeErrors * 2; ++i) program += "_a = nope\n";
  CHECK(split_lines(compile_errors(program)).size() == kcl::kMaxTypeErrors);
}

const kcl::check::Type* random_type(kcl::check::Types& types, std::mt19937& random, int depth) {
  const auto inner = [&] { return random_type(types, random, depth + 1); };
  switch (random() % (depth < 3 ? 8 : 5)) {
    case 0:
      return types.integer();
    case 1:
      return types.real();
    case 2:
      return types.int_literal(static_cast<int>(random() % 3));
    case 3:
      return types.str();
    case 4:
      return types.boolean();
    case 5:
      return types.list(inner());
    case 6:
      return types.dict(types.str(), inner());
    default:
      return types.join({inner(), inner()});
  }
}

TEST_CASE("a join and a widening cover what they were made from") {
  std::mt19937 random(7);
  kcl::check::Types types;
  for (int i = 0; i < 500; ++i) {
    const kcl::check::Type* a = random_type(types, random, 0);
    const kcl::check::Type* b = random_type(types, random, 0);
    INFO(describe(*a), " and ", describe(*b));
    const kcl::check::Type* joined = types.join({a, b});
    CHECK(is_subtype(*a, *joined));
    CHECK(is_subtype(*b, *joined));
    CHECK(is_subtype(*joined, *types.widen(joined)));
  }
}

}  // namespace
}  // namespace crosscheck::test
