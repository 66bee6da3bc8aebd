#include "kcl/format/format.h"

#include <random>
#include <string>
#include <utility>
#include <vector>

#include "base/file_system.h"
#include "base/files.h"
#include "kcl/format/equivalence.h"
#include "kcl/syntax/parser.h"
#include "support/check.h"

namespace crosscheck::kcl {
namespace {

std::string formatted(std::string_view text, Version version = Version::k0_12_5, IndentStyle style = {}) {
  return format_source(1, text, version, style);
}

bool is_same_program(std::string_view a, std::string_view b) {
  const ast::Module first = parse_module(1, a, kLatestVersion);
  const ast::Module second = parse_module(2, b, kLatestVersion);
  REQUIRE_MESSAGE(first.errors.size() + second.errors.size() == 0, a);
  return !format::first_difference(first, second);
}

constexpr std::string_view kUntidy = R"("""Module."""
import  ..base  as  b
type Size="s"|'m'
@deprecated
schema App[n:int=0x10](b.Base):
  """Doc."""
  mixin [AMixin,BMixin]
  name?:str="a"
  [...str]:any
  'x-y':{str:[int]}|={}


  $type:(int)->str
  check:
    n>0 if name,"positive"
rule Fits(Other) for Proto:
  all k,v in  items {v if k}
app:App(1){name='a',labels.a+=[1],**rest}
_a=_b=items[1:]+[x*2 for x in y if not x]
_a.b[0]|={k:v for k,v in d?.e}
if _a: print(_a,end="")
else:
  if _b:
    assert _b if c,"no"
pick=lambda a,b:int=1->int{a if b else -b}
nested={a={b=1}}
list=[1,*more
  if a: 2
  elif b:
    3
  else:
    4
]
config={
  if a: b=1
  else:
    **c
}
)";

constexpr std::string_view kTidy = R"("""Module."""

import ..base as b

type Size = "s" | "m"

@deprecated()
schema App[n: int = 16](b.Base):
    """Doc."""
    mixin [
        AMixin,
        BMixin
    ]
    [...str]: any
    name?: str = "a"
    "x-y": {str:[int]} |= {}
    $type: (int) -> str

    check:
        n > 0 if name, "positive"

rule Fits(Other) for Proto:
    all k, v in items {v if k}
app: App(1) {name = 'a', labels.a += [1], **rest}
_a = _b = items[1::] + [x * 2 for x in y if not x]
_a.b[0] |= {k: v for k, v in d?.e}
if _a:
    print(_a, end="")
elif _b:
    assert _b if c, "no"

pick = lambda a, b: int = 1 -> int {
    a if b else -b
}
nested = {
    a = {b = 1}
}
list = [
    1
    *more
    if a:
        2
    elif b:
        3
    else:
        4
]
config = {
    if a:
        b = 1
    else:
        **c
}
)";

}  // namespace

TEST_CASE("every construct is written in the official layout") {
  CHECK(formatted(kUntidy) == kTidy);
  CHECK(formatted(kTidy) == kTidy);
  CHECK(formatted(replace_all(kUntidy, "\n", "\r\n")) == kTidy);
  CHECK(formatted("").empty());
}

TEST_CASE("comments move above their line, and from 0.13 on stay beside it") {
  const std::string text = "# one\n\n# two\na = { # open\n  b = 1 # b\n  # last\n}\n# end";
  CHECK(formatted(text) == "# one\n\n# two\n# open\na = {\n    # b\n    b = 1\n    # last\n}\n# end\n");
  CHECK(formatted(text, Version::k0_13) == "# one\n\n# two\na = { # open\n    b = 1 # b\n    # last\n}\n# end\n");
  CHECK(formatted("a = [1, 2] # c\n", Version::k0_13) == "a = [\n    1\n    2\n] # c\n");
}

TEST_CASE("a long lambda signature goes in braces from 0.12.5 on") {
  const std::string name(80, 'a');
  const std::string text = "f = lambda " + name + ", b {\n    b\n}\n";
  CHECK(formatted(text, Version::k0_12_3) == text);
  CHECK(formatted(text) == "f = lambda {\n    " + name + ",\n    b,\n} -> any {\n    b\n}\n");
}

TEST_CASE("0.12.3 keeps the blank line after a final block and ignores the indent style") {
  const std::string text = "if a:\n    b = 1\n";
  CHECK(formatted(text, Version::k0_12_3, {.width = 2}) == text + "\n");
  CHECK(formatted(text, Version::k0_12_5, {.width = 2}) == "if a:\n  b = 1\n");
  CHECK(formatted(text, Version::k0_13, {.tabs = true}) == "if a:\n\tb = 1\n");
}

TEST_CASE("code that the official formatters corrupt keeps its meaning") {
  for (const std::string_view text : {
           "a = [1.0, 1e30, 2.5]\n",
           "schema A:\n    [k: ...str]: int\n    a: \"x\\\\y\"\n",
           "\n\"\"\"a value, not documentation\"\"\"\n",
           "if a: # why\n    b = 1\n",
           "f = lambda {\n    a, # first\n    b,\n} -> int {\n    {a}\n}\n",
       }) {
    CHECK(formatted(text, Version::k0_13) == text);
  }
  CHECK(formatted("a = [1, if b: 2]") == "a = [\n    1\n    if b:\n        2\n]\n");
}

TEST_CASE("each spelling of a number is written as by the official formatters, unless they change its value or type") {
  using Spellings = std::initializer_list<std::pair<std::string, std::string>>;
  for (const Version version : kAllVersions) {
    for (const auto& [written, official] : Spellings{{"017", "15"},
                                                     {"0o17", "15"},
                                                     {"0x1F", "31"},
                                                     {"0b11", "3"},
                                                     {"1_000", "1000"},
                                                     {"0.50", "0.5"},
                                                     {"1E-3", "0.001"},
                                                     {"15e-1", "1.5"},
                                                     {"1.2345e3", "1234.5"},
                                                     {"1e-7", "0.0000001"},
                                                     {"0x10Ki", "16Ki"},
                                                     {"0.1234567890123456789", "0.12345678901234568"}})
      CHECK(formatted("a = " + written + "\n", version) == "a = " + official + "\n");
    for (const auto& [written, official] :
         Spellings{{"017", "17"}, {"010Mi", "10Mi"}, {"1.", "1.0"}, {"1e3", "1000.0"}, {"1e-4", "0.0001"}})
      CHECK(formatted("a: " + written + " = 1\n", version) == "a: " + official + " = 1\n");
    for (const std::string kept : {"1.", "1.0", "1e3", "1E+3", "10e-1", "1e309", "1e-400", "0xFFFFFFFFFFFFFFFF"})
      CHECK(formatted("a = " + kept + "\n", version) == "a = " + kept + "\n");
    for (const std::string refused : {"0x1F", "0o17", "0b11", "1_000", "1_0Ki"})
      CHECK_CONTAINS(test::error_of([&] { formatted("a: " + refused + " = 1\n", version); }).what(), "decimal digits");
  }
}

TEST_CASE("formatting is repeated until the official layout settles") {
  CHECK(formatted("a = 1\n# b\nc = 2 # d\n") == "a = 1\n\n# b\n# d\nc = 2\n");
}

TEST_CASE("what cannot be formatted safely is refused at its place") {
  const Error syntax = test::error_of([] { formatted("a = \nb = \n"); });
  CHECK(syntax.origin == Origin{1, 4});
  CHECK(syntax.related.size() == 1);
  const Error unsafe = test::error_of([] { formatted("a = 1\nprotocol AMixin:\n    b: int\n"); });
  CHECK_CONTAINS(unsafe.what(), "changing its meaning");
  CHECK(unsafe.origin == Origin{1, 6});
}

TEST_CASE("a file is formatted if any version leaves it alone") {
  CHECK(is_formatted_by_any_version("if a:\n    b = 1\n\n"));
  CHECK(is_formatted_by_any_version("a = 1 # c\n"));
  CHECK(!is_formatted_by_any_version("a = 1\n\n"));
  CHECK(!is_formatted_by_any_version("a=1\n"));
  CHECK(!is_formatted_by_any_version("a = \n"));
}

TEST_CASE("the comparison of programs sees every change but layout") {
  CHECK(is_same_program("a=[1,2] # c", "# c\na = [\n  0x1\n  2\n]"));
  const std::vector<std::pair<std::string_view, std::string_view>> changes = {
      {"a = 1.0", "a = 1"},
      {"a = 1Ki", "a = 1"},
      {"a = 'x'", "a = 'y'"},
      {"a = b[1:]", "a = b[:1]"},
      {"a = b?.c", "a = b?.d"},
      {"a = {b = 1}", "a = {b: 1}"},
      {"a = b < c", "a = b > c"},
      {"a.b = 1", "a.c = 1"},
      {"a = 1", "a = 1\nb = 2"},
      {"a = 1 # c", "a = 1"},
      {"import a as b", "import a"},
      {"assert a if b", "assert a, b"},
      {"if a:\n  b\n  c", "if a:\n  b\nelse:\n  c"},
      {"schema A:\n  b?: int", "schema A:\n  b: int"},
      {"a: {str:} = b", "a: {:str} = b"},
      {"a = lambda -> int {b}", "a = lambda {b}"},
  };
  for (const auto& change : changes) {
    CHECK_MESSAGE(!is_same_program(change.first, change.second), change.first);
    CHECK_MESSAGE(!is_same_program(change.second, change.first), change.first);
  }
}

TEST_CASE("with comments anywhere, formatting is stable and keeps the program") {
  std::mt19937 random(1);
  for (int round = 0; round < 120; ++round) {
    std::string text;
    for (const std::string_view line : split_lines(round % 2 == 0 ? kUntidy : kTidy)) {
      const std::string comment = " # c" + std::to_string(text.size());
      const std::vector<std::string> endings = {"", "", "", "", comment, "\n", "\n" + comment};
      text.append(line).append(endings[random() % endings.size()]).append("\n");
    }
    const Version version = round % 4 < 2 ? Version::k0_12_5 : Version::k0_13;
    INFO(text);
    const std::string once = formatted(text, version);
    REQUIRE(is_same_program(text, once));
    REQUIRE(formatted(once, version) == once);
  }
}

TEST_CASE("the nearest .editorconfig section that matches sets the indentation") {
  const TemporaryFolder folder;
  folder.write(".editorconfig", "[*]\nindent_style = tab\n");
  folder.write("repo/.editorconfig", R"(ROOT = true
[*.{k,mod}]
indent_size = 2
# A comment.
[gen/**/v{1..3}.k]
indent_size = tab
tab_width = 8
[[!a-s]abs.k]
indent_style = Tab
)");
  folder.write("repo/sub/.editorconfig", "[/main.k]\nindent_size = 3\n[zero.k]\nindent_size = 0\n");
  const auto style = [&](std::string_view file) { return indent_style_for(FileSystem(), folder.path() / file); };
  CHECK(style("a.k") == IndentStyle{.tabs = true});
  CHECK(style("repo/a.txt") == IndentStyle{});
  CHECK(style("repo/deep/a.k").width == 2);
  CHECK(style("repo/gen/v2.k").width == 8);
  CHECK(style("repo/gen/a/b/v3.k").width == 8);
  CHECK(style("repo/gen/v4.k").width == 2);
  CHECK(style("repo/tabs.k").tabs);
  CHECK(!style("repo/labs.k").tabs);
  CHECK(style("repo/sub/main.k").width == 3);
  CHECK(style("repo/sub/deeper/main.k").width == 2);
  CHECK(style("repo/sub/zero.k").width == 4);
  folder.write("repo/broken/.editorconfig", "[*]\nindent_size = 3\nnonsense\n");
  CHECK(style("repo/broken/a.k") == IndentStyle{});
}

}  // namespace crosscheck::kcl
