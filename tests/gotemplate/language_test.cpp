// Each output is what function-go-templating gives, and each error is one there too.

#include "gotemplate/rendering.h"
#include "support/check.h"

namespace crosscheck::test {
namespace {

TEST_CASE("actions, fields and printing") {
  CHECK(rendered("{{.s}} {{.n}} {{.f}} {{.b}} {{.null}} {{.nope}} {{.l}} {{.m}}") ==
        "hello 3 1.5 true <no value> <no value> [1 a <nil>] map[in:map[x:1] k:v]");
  CHECK(rendered(R"({{.m.k}} {{.nope.deeper}} {{$.m.in.x}} {{(.m).k}} {{(index .m "in").x}})") == "v <no value> 1 v 1");
  CHECK_CONTAINS(rendered("{{.null.x}}"), "nil pointer evaluating interface {}.x");
  CHECK_CONTAINS(rendered("{{.s.x}}"), "can't evaluate field x in type string");
  CHECK_CONTAINS(rendered("{{.m.k 1}}"), "k is not a method but has arguments");
  CHECK(rendered(R"(a {{- " b " -}} c {{- /* note */ -}} d{{/* x */}} {{-3}})") == "a b cd -3");
  CHECK(rendered(R"({{1e3}} {{0x1F}} {{0o17}} {{017}} {{1_000}} {{'a'}} {{'\n'}} {{.5}} {{+1}} {{1e6}} )"
                 "{{1e-5}} {{100000.0}}") == "1000 31 15 15 1000 97 10 0.5 1 1e+06 1e-05 100000");
  CHECK(rendered(R"({{"a\tb\u00e9\x41\101"}} {{`r\n`}} {{"}}"}})") == "a\tbéAA r\\n }}");
  CHECK_CONTAINS(rendered("{{nil}}"), "nil is not a command");
  CHECK_CONTAINS(rendered("{{1 2}}"), "can't give argument to non-function 1");
  CHECK(rendered("{{.s | }}") == "hello");
  CHECK_CONTAINS(rendered(R"({{"a" | "b"}})"), "non executable command in pipeline stage 2");
  CHECK_CONTAINS(rendered("{{}}"), "missing value for command");
  CHECK_CONTAINS(rendered("{{(1}}"), "unclosed left paren");
  CHECK_CONTAINS(rendered("{{1)}}"), "unexpected `)` in command");
  CHECK_CONTAINS(rendered(R"({{"a}})"), "unterminated quoted string");
  CHECK_CONTAINS(rendered(R"({{"\q"}})"), "this string has an invalid escape");
  CHECK_CONTAINS(rendered("{{1x}}"), "bad number: 1x");
  CHECK_CONTAINS(rendered("{{.a-b}}"), "unexpected `-` in operand");
  CHECK_CONTAINS(rendered("{{$x}}"), R"(undefined variable "$x")");
  CHECK_CONTAINS(rendered("{{nosuch 1}}"), R"(function "nosuch" not defined)");
  CHECK_CONTAINS(rendered("{{/* a */ }}"), "comment ends before closing delimiter");
  CHECK_CONTAINS(rendered("{{ /* a */}}"), "unexpected `/` in command");
  CHECK_CONTAINS(rendered("{{.s"), "unclosed action");
}

TEST_CASE("control flow") {
  CHECK(rendered("{{if .nope}}a{{else if .n}}b{{else}}c{{end}}{{if 0.0}}x{{end}}{{if list}}y{{end}}") == "b");
  CHECK(rendered("{{with .nope}}a{{else with .m}}{{.k}}{{else}}c{{end}}{{with $x := 0}}a{{else}}{{$x}}"
                 "{{end}}") == "v0");
  CHECK(rendered("{{range .l}}[{{.}}]{{end}}{{range $i, $v := .l}}{{$i}}={{$v}};{{end}}") ==
        "[1][a][<no value>]0=1;1=a;2=<no value>;");
  CHECK(rendered("{{range $k, $v := .m}}{{$k}}:{{$v}} "
                 "{{end}}{{range .nope}}a{{else}}none{{end}}{{range .null}}a{{else}}none{{end}}") ==
        "in:map[x:1] k:v nonenone");
  CHECK(rendered("{{range $i := 5}}{{if eq $i 1}}{{continue}}{{end}}{{if eq $i 3}}{{break}}{{end}}{{$i}}"
                 "{{end}}") == "02");
  CHECK(rendered("{{range .n}}{{typeOf .}}{{break}}{{end}}{{range -1}}a{{else}}b{{end}}") == "int64b");
  CHECK(rendered("{{range 2}}{{range list}}{{else}}{{break}}{{end}}x{{end}}") == "xx");
  CHECK(rendered("{{range 2}}{{range list}}{{else}}{{continue}}{{end}}x{{end}}") == "");
  CHECK(rendered("{{$x := 1}}{{if true}}{{$x = 2}}{{$x := 3}}{{end}}{{$x}}") == "2");
  CHECK(rendered(R"({{$i := 0}}{{$v := 0}}{{range $i, $v = list "a" "b"}}{{end}}{{$i}}{{$v}})") == "1b");
  CHECK_CONTAINS(rendered("{{range .s}}{{end}}"), "range can't iterate over a string");
  CHECK_CONTAINS(rendered("{{range .f}}{{end}}"), "range can't iterate over a float64");
  CHECK_CONTAINS(rendered("{{range $a, $b := 3}}{{end}}"), "can't range over a number with two variables");
  CHECK_CONTAINS(rendered("{{range .l}}{{.x}}{{end}}"), "can't evaluate field x in type int64");
  CHECK_CONTAINS(rendered("{{range list nil}}{{.x}}{{end}}"), "nil pointer evaluating interface {}.x");
  CHECK_CONTAINS(rendered("{{$a, $b := 1}}"), "too many declarations");
  CHECK_CONTAINS(rendered("{{$y = 1}}"), "undefined variable: $y");
  CHECK_CONTAINS(rendered("{{break}}"), "{{break}} outside {{range}}");
  CHECK_CONTAINS(rendered("{{if 1}}"), "this {{if}} has no {{end}}");
  CHECK_CONTAINS(rendered("{{if 1}}{{else}}{{else}}{{end}}"), "expected {{end}}, found {{else}}");
  CHECK_CONTAINS(rendered("{{if}}{{end}}"), "missing value for if");
  CHECK(rendered(R"({{block "b" .m}}{{.k}}{{$.k}}{{end}}{{template "b" dict "k" 1}}{{template "b"}})") ==
        "vv11<no value><no value>");
  CHECK_CONTAINS(rendered(R"({{template "missing"}})"), R"(template "missing" not defined)");
}

TEST_CASE("built-in functions") {
  CHECK(rendered(R"({{and 1 0 (fail "x")}} {{or 0 "a" (fail "x")}} {{and 1 2}} {{or .nope .null}} )"
                 "{{not .l}} {{0 | or 0}}") == "0 a 2 <no value> false 0");
  CHECK(rendered(R"({{eq .n 3}} {{eq .s "a" "hello"}} {{eq .nope "a"}} {{eq .nope .null}} {{eq .m nil}} )"
                 "{{ne .f 1.5}} {{eq true .b}}") == "true true false true false false true");
  CHECK(rendered(R"({{lt .n 4}} {{le "a" "a"}} {{gt .f 1.0}} {{ge 1 2}})") == "true true true false");
  CHECK_CONTAINS(rendered("{{eq .n 3.0}}"), "incompatible types for comparison: int64 and float64");
  CHECK_CONTAINS(rendered(R"({{eq .n "3"}})"), "incompatible types for comparison: int64 and string");
  CHECK_CONTAINS(rendered("{{eq .m .m}}"), "non-comparable type map[string]interface {}");
  CHECK_CONTAINS(rendered("{{lt .nope 1}}"), "invalid type for comparison");
  CHECK_CONTAINS(rendered("{{lt true false}}"), "invalid type for comparison");
  CHECK(rendered(R"({{index .l 1}} {{index .m "in" "x"}} {{index .m "no"}} {{index "abc" 1}} {{index .l}} )"
                 "{{len .s}} {{len .m}}") == "a 1 <no value> 98 [1 a <nil>] 5 2");
  CHECK_CONTAINS(rendered("{{index .l 9}}"), "index out of range: 9");
  CHECK_CONTAINS(rendered(R"({{index .m "no" "x"}})"), "index of nil pointer");
  CHECK_CONTAINS(rendered(R"({{index .nope "a"}})"), "index of untyped nil");
  CHECK_CONTAINS(rendered("{{index .m 1}}"), "value has type int; should be string");
  CHECK_CONTAINS(rendered("{{len .nope}}"), "len of type <nil>");
  CHECK_CONTAINS(rendered("{{len 1}}"), "len of type int");
  CHECK(rendered(R"({{print 1 2 "a" 3 "b" "c" .nope nil}}|{{println 1 "a"}})") == "1 2a3bc<nil> <nil>|1 a\n");
  CHECK(rendered(R"({{html "<a href='x'>&\"" 1}} {{js "a'\"<=\n\\é"}} {{urlquery "a b&c/é~*"}} )"
                 "{{html .nope}}") ==
        R"(&lt;a href=&#39;x&#39;&gt;&amp;&#34;1 a\'\"\u003C\u003D\u000A\\é a+b%26c%2F%C3%A9~%2A &l)"
        "t;no value&gt;");
  CHECK_CONTAINS(rendered("{{not 1 2}}"), "wrong number of args for not: want 1 got 2");
  CHECK_CONTAINS(rendered("{{upper .n}}"), "wrong type for value; expected string; got int64");
  CHECK_CONTAINS(rendered("{{upper .nope}}"), "invalid value; expected string");
  CHECK_CONTAINS(rendered(R"({{repeat .n "a"}})"), "wrong type for value; expected int; got int64");
  CHECK(rendered(R"({{repeat (int .n) "a"}}{{repeat 2.0 "b"}})") == "aaabb");
  CHECK_CONTAINS(rendered("{{ternary 1 2 .nope}}"), "invalid value; expected bool");
  CHECK(rendered(R"({{hasKey .nope "a"}})") == "false");
  CHECK_CONTAINS(rendered(R"({{hasKey .null "a"}})"), "invalid value; expected map[string]interface {}");
  CHECK(rendered("{{.null | keys}}") == "[]");
  CHECK_CONTAINS(rendered(R"({{hasKey (split "," "a") "_0"}})"),
                 "wrong type for value; expected map[string]interface {}; got map[string]string");
}

TEST_CASE("printf") {
  CHECK(rendered(R"({{printf "%d|%5d|%-5d|%05d|%+d|%x|%#X|%o|%#o|%b|%c|%q|%U|%.3d|)"
                 R"(% d" 1 2 3 -4 5 255 255 8 8 5 65 65 233 7 1}})") ==
        "1|    2|3    |-0004|+5|ff|0XFF|10|010|101|A|'A'|U+00E9|007| 1");
  CHECK(rendered(R"({{printf "%s|%q|%8s|%-4s|%.2s|%x|% X|%05s|%#q|)"
                 R"(%+q" "é" "a\"\n\x00" "é" "b" "éab" "hi" "hi" "a" "a" "é"}})") ==
        R"(é|"a\"\n\x00"|       é|b   |éa|6869|68 69|0000a|`a`|"\u00e9")");
  CHECK(rendered(R"({{printf "%f|%.2f|%8.3f|%e|%g|%G|%08.2f|%+.1f|%.3g|%v|%.0f|)"
                 R"(%.2v" 1.5 2.345 3.0 1234.5 1e7 1e-7 -1.5 1.0 1234.5 1e21 2.5 1.234}})") ==
        "1.500000|2.35|   3.000|1.234500e+03|1e+07|1E-07|-0001.50|+1.0|1.23e+03|1e+21|2|1.2");
  CHECK(rendered(R"({{printf "%d|%s|%t|%s|%d|%v|%f" "a" 1 true .nope .f nil .n}})") ==
        "%!d(string=a)|%!s(int=1)|true|%!s(<nil>)|%!d(float64=1.5)|<nil>|%!f(int64=3)");
  CHECK(rendered(R"({{printf "%s|%q|%d|%v|%T|%T|%T|%T" .l .l .m .l .l .m .n .nope}})") ==
        R"([%!s(int64=1) a <nil>]|['\x01' "a" <nil>]|)"
        "map[%!d(string=in):map[%!d(string=x):1] %!d(string=k):%!d(string=v)]|[1 a <nil>]|"
        "[]interface {}|map[string]interface {}|int64|<nil>");
  CHECK(rendered(R"({{printf "%s %s" "a"}}|{{printf "%s" "a" 1 nil}}|{{printf "%"}}|{{printf "%!"}}|)"
                 R"({{printf "100%%"}}|{{printf "%z" 1}})") ==
        "a %!s(MISSING)|a%!(EXTRA int=1, <nil>)|%!(NOVERB)|%!!(MISSING)|100%|%!z(int=1)");
  CHECK(rendered(R"({{printf "%[2]s %[1]s %s|%[5]d|%*d|%-*d|%.*f" "a" "b"}})") ==
        "b a b|%!d(BADINDEX)|%!(BADWIDTH)%!d(MISSING)|%!(BADWIDTH)%!d(MISSING)|"
        "%!(BADPREC)%!f(MISSING)");
  CHECK(rendered(R"({{printf "%*d|%-*d|%.*f|%[1]d" 3 1 3 1 1 1.25}})") == "  1|1  |1.2|3");
  CHECK(rendered(R"({{printf "%#v|%#v|%+v|%#08x|%5v" .l .m .n 255 (list 1 2)}})") ==
        R"([]interface {}{1, "a", interface {}(nil)}|)"
        R"(map[string]interface {}{"in":map[string]interface {}{"x":1}, "k":"v"}|3|0x000000ff|)"
        "[    1     2]");
}

}  // namespace
}  // namespace crosscheck::test
