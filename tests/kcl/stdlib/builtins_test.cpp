// Each result is what that version of the official engine gives, and each error is one there too.

#include "kcl/stdlib/snippets.h"
#include "support/check.h"

namespace crosscheck::test {
namespace {

TEST_CASE("KCL built-ins") {
  CHECK(kcl_value(R"([len("é"), len([1]), len({a = 1}), abs(-2), abs(-1.5), ord("é"), hex(-255), oct(8), )"
                  "bin(5), multiplyof(6, 3)]") == R"([2, 1, 1, 2, 1.5, 233, "-0xff", "0o10", "0b101", true])");
  CHECK(kcl_value(R"([str(1e21), str(1e-7), str(["a", None, True, 1Ki]), str({a = "b'", c = ['x"'], )"
                  R"("d\"" = "'\""}), str(), str(len)])") ==
        R"(["1000000000000000000000.0", "0.0000001", "[a, None, True, 1Ki]", "{'a': 'b'', )"
        R"('c': [x\"], \"d\"\": \"'\\\"\"}", "", "function"])");
  CHECK(kcl_value(R"([int("1Ki"), int("2k"), int("1m"), int("+3"), int(-2.9), int(True), int(2Gi), )"
                  R"(int("101", 2)])") == "[1024, 2000, 0, 3, -2, 1, 2147483648, 5]");
  CHECK(kcl_value(R"([int("ff", 16), int("-0x1F", 16)])") == "[255, -31]");
  CHECK_CONTAINS(kcl_value(R"([int("ff", 16), int("-0x1F", 16)])", kcl::Version::k0_12_3),
                 "error: invalid literal for int() with base 16: 'ff'");
  CHECK_CONTAINS(kcl_value(R"(int("1.5"))"), "error: invalid literal for int() with base 10: '1.5'");
  CHECK_CONTAINS(kcl_value(R"(int(" 1"))"), "error: invalid literal for int() with base 10: ' 1'");
  CHECK_CONTAINS(kcl_value("int([1])"), "error: int() argument must be a string or a number, not");
  CHECK(kcl_value(R"([float("1e3"), float("+.5"), float(1), float(True), float(1m), float("nan")])") ==
        "[1000.0, 0.5, 1.0, 1.0, 0.001, null]");
  CHECK_CONTAINS(kcl_value(R"(float("inf"))"), "error: inf: A 64-bit floating point number overflow");
  CHECK_CONTAINS(kcl_value(R"(float("1_0"))"), "error: invalid literal for float() with base 10: '1_0'");
  CHECK(kcl_value(R"([bool(""), bool([0]), isnullish(Undefined), typeof(1Ki), typeof(None), typeof({})])") ==
        R"x([false, true, true, "number_multiplier(1Ki)", "None", "dict"])x");
  CHECK_CONTAINS(kcl_value("bool()"), "error: missing the required argument 'x'");
  CHECK(kcl_value(R"([list("ab"), list({a = 1}), list(), dict(), dict({a = 1}, b = 2), dict([["a", 1], ["b", )"
                  "2]])]") == R"([["a", "b"], ["a"], [], {}, {"a": 1, "b": 2}, {"[a, 1]": ["b", 2]}])");
  CHECK_CONTAINS(kcl_value(R"(list("é"))"), "error: KCL cannot take apart a string that is not ASCII");
  CHECK_CONTAINS(kcl_value("dict({a = 1}, a = 2)"), "error: conflicting values on the attribute 'a' between 1");
  CHECK(kcl_value("[range(3), range(1, 8, 3), range(5, 0, -2), range(2, 1), range(-1)]") ==
        "[[0, 1, 2], [1, 4, 7], [5, 3, 1], [], []]");
  CHECK_CONTAINS(kcl_value("range(1, 2, 0)"), "error: range() step argument must not be zero");
  CHECK(kcl_value(R"([sorted([2, 1.5, 1]), sorted("béa", reverse = True), sorted({b = 1, a = 2}), )"
                  "sorted([{a = 1}])]") == R"([[1, 1.5, 2], ["é", "b", "a"], ["a", "b"], [{"a": 1}]])");
  CHECK_CONTAINS(kcl_value(R"(sorted([1, "a"]))"), "error: cannot compare str and int");
  CHECK(kcl_value(R"([max(1, 2.5), max([1, 3]), min("bca"), max({a = 9, b = 1}), min([[2], [1, 5]])])") ==
        R"([2.5, 3, "a", "b", [1, 5]])");
  CHECK_CONTAINS(kcl_value("max([])"), "error: arg is an empty list");
  CHECK(kcl_value("[sum([1, 2.5]), sum([], 3), sum([[1], [2]], [])]") == "[3.5, 3, [1, 2]]");
  CHECK_CONTAINS(kcl_value(R"(sum(["a"], ""))"), "error: sum() can't sum strings");
  CHECK(kcl_value("[pow(2, 64), pow(2, -1), pow(2.0, 2), pow(-3, 3, 5), pow(5, 0, 1)]") ==
        "[9223372036854775807, 0.5, 4.0, -2, 1]");
  CHECK(kcl_value("[round(2.5), round(-0.5), round(25, -1), round(2.5, 0), round(0.125, 2), round(1250.0, "
                  "-2), round(1.5, 400)]") == "[3, -1, 25.0, 3.0, 0.12, 1200.0, 1.5]");
  CHECK(kcl_value(R"([zip([1, 2, 3], "ab", {x = 1, y = 2}), zip([], [1]), zip("éa", [1])])") ==
        R"([[[1, "a", "x"], [2, "b", "y"]], [], [["é", 1]]])");
  CHECK(kcl_value("[isunique([1, 1.0]), isunique([[1], [2]]), isunique([{a = 1, b = 2}, {b = 2, a = 1}]), "
                  R"(all_true([]), any_true([0, ""])])") == "[false, true, true, true, false]");
  CHECK(kcl_value("[reduce(lambda a, b { a + b }, [1, 2], 10), reduce(lambda a, b { a }, [])]") == "[13, null]");
  CHECK_CONTAINS(
      kcl_value("[reduce(lambda a, b { a + b }, [1, 2], 10), reduce(lambda a, b { a }, [])]", kcl::Version::k0_12_3),
      "error: `reduce` is not defined");
  CHECK_CONTAINS(kcl_value("reduce(lambda a: int, b: int { a }, [])"),
                 "error: reduce() empty list with no initial value and");
  CHECK(kcl_value(R"([option("a"), option("a", default = "1", type = "int"), option("a", "str", False, 1.0), )"
                  R"(option("a", default = "x", type = "float"), option("a", default = "true", )"
                  R"(type = "bool")])") == R"([null, 1, "1", 0.0, true])");
  CHECK_CONTAINS(kcl_value(R"(option("a", required = True))"), "error: option('a') must be initialized, try '-D a=?'");
  CHECK_CONTAINS(kcl_value(R"(option("a", default = 1, type = "list"))"), "error: cannot use '1' as type 'list'");
  CHECK(kcl_output("print(\"a\", 1, [None], end = \"|\")\nprint()\nx = 1") == "a 1 [None]|\nx: 1");
}

TEST_CASE("KCL string methods") {
  CHECK(kcl_value(R"(["ßİǆ ŉ".upper(), "İΑΣ ΑΣΑ Σ".lower(), "éCOLE".capitalize(), "it's ßa ǆb-X1y".title(), )"
                  R"("é😀".chars()])") == R"(["SSİǄ ʼN", "i̇ας ασα σ", "École", "It'S Ssa ǅb-X1Y", ["é", "😀"]])");
  CHECK(kcl_value(R"(["éa".find("a"), "abab".rfind("ab", 0, -1), "abc".find("", 4), "abc".find("c", -1), )"
                  R"("aaa".count("aa"), "é".count(""), "abc".index("c"), "abc".find("a", None)])") ==
        "[2, 0, -1, 2, 1, 2, 2, 0]");
  CHECK_CONTAINS(kcl_value(R"("abc".index("x"))"), "error: substring not found");
  CHECK_CONTAINS(kcl_value(R"("éa".find("a", 1))"), "error: a position lies inside a character of the string");
  CHECK(kcl_value(R"(["abc".startswith("b", 1), "abc".endswith("b", 0, 2), "abc".startswith("", 5), )"
                  R"("abc".removeprefix("a"), "abc".removesuffix("x")])") == R"([true, true, false, "bc", "abc"])");
  CHECK(kcl_value(R"(["a,b,".split(","), "a,b,c".split(",", 1), "a,b,c".rsplit(sep = ",", maxsplit = 1), )"
                  R"("éb".split(""), "ab".rsplit("", 2), "".split(","), "aaa".rsplit("aa")])") ==
        R"([["a", "b", ""], ["a", "b,c"], ["a,b", "c"], ["", "é", "b", ""], ["a", "b", ""], [""], )"
        R"(["a", ""]])");
  CHECK(kcl_value(R"([" a  b ".split(), " a  b c ".split(None, 1), " a b  c ".rsplit(None, 1), "  ".split(), )"
                  R"(" a ".split(None, 0), " a b".rsplit(None, 1)])") ==
        R"([["a", "b"], ["a", "b c "], [" a b", "c"], [], ["a "], [" a", "b"]])");
  CHECK(kcl_value(R"(["a\r\nb\rc\n".splitlines(), "a\r\n\nb".splitlines(True), "".splitlines()])") ==
        R"([["a", "b", "c"], ["a\r\n", "\n", "b"], []])");
  CHECK(kcl_value(R"(["\u2003 a\n".strip(), "xéaxé".strip("éx"), "xax".lstrip("x"), "xax".rstrip("x"), )"
                  R"("xx".lstrip("x"), " a ".strip(chars = "a")])") == R"(["a", "a", "ax", "xa", "", "a"])");
  CHECK(kcl_value(R"(["aaa".replace("a", "b", 2), "éb".replace("", "-"), "aa".replace("a", "b", count = 1), )"
                  R"("a".replace("a", "b", 0)])") == R"(["bba", "-é-b-", "bb", "a"])");
  CHECK(kcl_value(R"(["-".join([1, None, "a", [2]]), "".join([])])") == R"(["1-None-a-[2]", ""])");
  CHECK(kcl_value(R"(["é1".isalnum(), "中".isalpha(), "²1".isdigit(), "٣".isdigit(), "\x1c ".isspace(), )"
                  R"("a1".islower(), "1".isupper(), "Ab C".istitle(), "AB".istitle(), "".isalpha()])") ==
        "[true, true, true, false, true, true, false, true, false, false]");
}

TEST_CASE("KCL format") {
  CHECK(kcl_value(R"("{} {} {{}} {a[0]} {b.k} {b[k]}".format(1, "x", a = [2], b = {k = 3}))") == R"("1 x {} 2 3 3")");
  CHECK(kcl_value(R"("{1}{0}{!r}".format("a", "b"))") == R"("baa")");
  CHECK(kcl_value(R"("{:5}|{:<5}|{:^5}|{:*>+5}|{:05}|{:,}|{:_x}|{:#X}|{:#010b}|{: d}".format(1, 2, 3, 4, -5, )"
                  "1234567, 1048575, 255, 5, 6)") ==
        R"("    1|2    |  3  |***+4|-0005|1,234,567|f_ffff|0xFF|000000b101| 6")");
  CHECK(kcl_value(R"("{:.2f}|{:8.2f}|{:+.1f}|{:,.2f}|{:.0%}|{:e}".format(-3, 3, 3, 1234, 1, 5))") ==
        R"("--3.00|    3.00|++3.0|1,,234.00|100%|5.000000e+00")");
  CHECK(kcl_value(R"("{}|{}|{:.2}|{:.3f}|{:.2E}|{:g}|{:.3G}|{:,.1f}|{:08.2f}|{:.1%}".format(1e21, 1e-5, )"
                  "1.2345, 2.0005, 1234.5, 1e-5, 1234567.0, 1234.56, -1.5, 0.256)") ==
        R"("1e+21|1e-05|1.2345|2.001|1.23E+03|1e-05|1.23E+06|1,234.6|-0001.50|25.6%")");
  CHECK(kcl_value(R"("{:>6}|{:6}|{:^7}|{:.1}|{:*<3}|{:6}".format("ab", "ab", "ab", "éa", "é", True))") ==
        R"("    ab|ab    |  ab   |é|é**|True")");
  CHECK(kcl_value(R"("{:>6}|{:6}|{:^7}|{:.1}|{:*<3}|{:6}".format("ab", "ab", "ab", "éa", "é", True))",
                  kcl::Version::k0_12_5) == R"("ab|ab|ab|éa|é|True")");
  CHECK_CONTAINS(kcl_value(R"("{:d}".format("a"))"), "error: Unknown format code for object of type 'str'");
  CHECK(kcl_value(R"("{:d}".format("a"))", kcl::Version::k0_12_5) == R"("a")");
  CHECK_CONTAINS(kcl_value(R"("{:d}".format(1.5))"), "error: Unknown format code 'd' for object of type 'float'");
  CHECK_CONTAINS(kcl_value(R"("{:zz}".format(1))"), "error: Invalid format specifier");
  CHECK_CONTAINS(kcl_value(R"("{} {0}".format(1))"), "error: cannot switch from automatic field numbering to");
  CHECK_CONTAINS(kcl_value(R"("{".format())"), "error: format error: a brace is not matched; write {{ or }}");
  CHECK_CONTAINS(kcl_value(R"("}".format())"), "error: format error: a brace is not matched; write {{ or }}");
  CHECK_CONTAINS(kcl_value(R"("{} {}".format(1))"), "error: argument tuple index out of range");
  CHECK_CONTAINS(kcl_value(R"("{a}".format(b = 1))"), "error: keyword argument 'a' not found");
}

}  // namespace
}  // namespace crosscheck::test
