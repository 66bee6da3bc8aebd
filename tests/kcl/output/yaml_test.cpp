// Each result is what that version of the official engine gives, and each error is one there too.

#include "kcl/stdlib/snippets.h"
#include "support/check.h"

namespace crosscheck::test {
namespace {

TEST_CASE("KCL YAML output") {
  CHECK(kcl_output(R"(x = ["", "yes", "N", "oN", "tRUE", "nil", "~", "1", "1a", "-", "+x", ".a", "inf", )"
                   R"("a: b", "a:b", "a:", "a #b", "a#b", "=", "<<", "?", "? a", "?a", ":a", ": a", "[a", )"
                   R"("a]", "'a", "a'", " a", "a ", "*", "é😀"])") ==
        "x:\n- ''\n- 'yes'\n- 'N'\n- 'oN'\n- 'tRUE'\n- 'nil'\n- '~'\n- '1'\n- '1a'\n- '-'\n- '+x'\n- '.a'\n"
        "- inf\n- 'a: b'\n- a:b\n- 'a:'\n- 'a #b'\n- a#b\n- =\n- <<\n- '?'\n- '? a'\n- ?a\n- :a\n- ': a'\n"
        "- '[a'\n- a]\n- '''a'\n- a'\n- ' a'\n- 'a '\n- '*'\n- é😀");
  CHECK(kcl_output(R"(x = ["a\nb", "a\n", "a\n\n", " a\nb", "a \nb", "a\n b", "a\tb", "\x7f", "a\r\nb", "\n", )"
                   R"("a\n\tb", "a\nb ", "\u00a0", "a\u2028b", "\ufeff", "\x85", 1])") ==
        "x:\n- |-\n  a\n  b\n- |\n  a\n- |+\n  a\n\n- |2-\n   a\n  b\n- \"a \\nb\"\n- |-\n  a\n   b\n- \"a\\tb\"\n"
        "- \"\\x7F\"\n- \"a\\r\\nb\"\n- |2+\n\n- \"a\\n\\tb\"\n- \"a\\nb \"\n- \u00A0\n- 'a\u2028  b'\n- "
        "\"\\uFEFF\"\n- \"\\N\"\n- 1");
  CHECK_CONTAINS(kcl_output(R"(x = {"yes" = 1, "1" = 2, "a\nb" = {c = 3, d = 4}, "" = [], "${"k" * 129}" = [1, 2]})"),
                 R"(error: this '${' is not closed; write '\${' for the text)");
  CHECK(kcl_output("x = [1e21, 1e16, 1e15, 1e-5, 1e-7, 1.5e300, 1Ki, 1m, 223221.11021323866, 0.1 + 0.2, "
                   "5e-324]") ==
        "x:\n- 1e21\n- 1e16\n- 1000000000000000.0\n- 0.00001\n- 1e-7\n- 1.5e300\n- 1024.0\n- 0.001\n"
        "- 223221.11021323863\n- 0.30000000000000004\n- 5e-324");
  CHECK(kcl_output("x = [[], {}, [[1, [2]], {a = [{b = [1]}], _h = 1}], None, Undefined, len]") ==
        "x:\n- []\n- {}\n- - - 1\n    - - 2\n  - a:\n    - b:\n      - 1\n- null");
  CHECK(kcl_output(R"(x = "a\nb")") == "x: |-\n  a\n  b\n");
  CHECK(kcl_output(R"(x = "a\nb")", kcl::Version::k0_12_5) == "x: |-\n  a\n  b");
  CHECK(kcl_output(R"(x = ["a\nb"])") == "x:\n- |-\n  a\n  b");
  CHECK(kcl_output(R"([{a = "x\n"}, {b = "y\n"}])") == "a: |\n  x\n\n---\nb: |\n  y\n");
  CHECK(kcl_output(R"([{a = "x\n"}, {b = "y\n"}])", kcl::Version::k0_12_5) == "a: |\n  x\n---\nb: |\n  y");
  CHECK(kcl_output("[1, {a = 1, _b = 2}, [{_c = 1}]]") == "- 1\n- a: 1\n- - _c: 1");
  CHECK(kcl_output("[1, {a = 1, _b = 2}, [{_c = 1}]]", kcl::Version::k0_12_3) == "1\n---\na: 1\n---\n{}");
  CHECK(kcl_output("[]") == "");
  CHECK(kcl_output(R"("a")") == "a");
  CHECK(kcl_output(R"("a")", kcl::Version::k0_12_3) == "a\n");
  CHECK(kcl_output("_a = 1") == "{}");
  CHECK(kcl_output("a = {k = \"v\"}\nx = [\"${a: #yaml}\", \"${a: #json}\", 1]") ==
        "a:\n  k: v\nx:\n- |\n  k: v\n- '{\"k\": \"v\"}'\n- 1");
  CHECK(kcl_output("manifests.yaml_stream([{a = 1, _b = 2}, {c = None}, 1, [2]])\ny = 1") ==
        "a: 1\n_b: 2\n---\nc: null\n---\n1\n---\n- 2");
  CHECK(kcl_output("manifests.yaml_stream([{a = 1, _b = 2}, {c = None}, 1, [2]])\ny = 1", kcl::Version::k0_12_3) ==
        "a: 1\n_b: 2\n---\nc: null\n---\n1\n---\n2");
  CHECK(kcl_output(R"(manifests.yaml_stream([{b = None, a = 1, _c = 2}, {d = "x\n"}], )"
                   R"(opts = {sort_keys = True, ignore_none = True, sep = "--- # next"}))") ==
        "a: 1\n--- # next\nd: |\n  x");
  CHECK(kcl_output("manifests.yaml_stream([])") == "");
  CHECK(kcl_output("manifests.yaml_stream([])", kcl::Version::k0_12_3) == "null\n");
  CHECK(kcl_output("manifests.yaml_stream([1])") == "1");
  CHECK(kcl_output("manifests.yaml_stream([1])", kcl::Version::k0_12_3) == "1\n");
}

}  // namespace
}  // namespace crosscheck::test
