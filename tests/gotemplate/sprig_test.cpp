// Each output is what function-go-templating gives, and each error is one there too.

#include "gotemplate/rendering.h"
#include "support/check.h"

namespace crosscheck::test {
namespace {

TEST_CASE("Sprig: strings") {
  CHECK(rendered(R"({{trim " a\n"}}|{{trimAll "$é" "$éa$"}}|{{trimPrefix "a" "aab"}}|)"
                 R"({{trimSuffix "b" "abb"}}|{{trimSuffix "x" "a"}})") == "a|a|ab|ab|a");
  CHECK(rendered(R"({{upper "éß"}} {{lower "ÉA"}} {{title "hello wo-rld a_b 1st"}} )"
                 R"({{untitle "Hello World"}} {{swapcase "aB c"}} {{initials "a bc  d"}} )"
                 R"({{nospace "a b\tc"}})") == "Éß éa Hello Wo-Rld A_b 1st hello world Ab C abd abc");
  CHECK(rendered(R"({{substr 1 3 "hello"}}|{{substr -1 2 "hello"}}|{{substr 2 -1 "hello"}}|)"
                 R"({{substr 2 99 "hello"}}|{{trunc 2 "hello"}}|{{trunc -2 "hello"}}|{{trunc -9 "hello"}})") ==
        "el|he|llo|llo|he|lo|hello");
  CHECK_CONTAINS(rendered(R"({{substr 4 2 "hello"}})"), "slice bounds out of range [4:2]");
  CHECK(rendered(R"({{abbrev 5 "hello world"}}|{{abbrev 3 "hello"}}|{{abbrevboth 5 10 "1234 5678 9123"}}|)"
                 R"({{abbrevboth 9 7 "1234 5678 9123"}})") == "he...|hello|...5678...|... ...");
  CHECK(rendered(R"({{wrap 5 "aaa bbb cccccccc d"}}|{{wrapWith 3 "/" "aaaaa b  c"}})") ==
        "aaa\nbbb\ncccccccc\nd|aaa/aa/b /c");
  CHECK(rendered(R"({{quote "a\"" 1 .nope .l}}|{{squote "a" 1.5}}|{{cat "a" nil 1}}|{{quote .nope}}|)"
                 "{{toString .nope}}|{{toString .m}}") ==
        R"("a\"" "1" "[1 a <nil>]"|'a' '1.5'|a 1||<nil>|map[in:map[x:1] k:v])");
  CHECK(rendered(R"({{indent 2 "a\nb"}}{{nindent 1 "c"}}|{{replace "a" "bb" "banana"}}|)"
                 R"({{replace "" "-" "éb"}}|{{plural "one" "many" 2}})") == "  a\n  b\n c|bbbnbbnbb|-é-b-|many");
  CHECK(rendered(R"({{splitList "," "a,,b,"}} {{splitList "" "éa"}} {{len (splitList "," "")}} )"
                 R"({{(split "." "a.b")._1}} {{splitn "." 2 "a.b.c"}} {{join "-" .l}} {{join "-" 1}} )"
                 "{{toStrings .l}}") == "[a  b ] [é a] 1 b map[_0:a _1:b.c] 1-a 1 [1 a]");
  CHECK(rendered(R"({{contains "ell" .s}} {{hasPrefix "he" .s}} {{hasSuffix "x" .s}} {{hello}})") ==
        "true true false Hello!");
  CHECK(rendered(R"({{range list "FirstName" "HTTPServer" "NoHTTPS" "GO_PATH" "go path" "http2xx" "HTTP20xOK)"
                 R"(" "Duration2m3s" "Bld4Floor3rd" "a.B" "v1Beta1" "1A"}}{{snakecase .}} )"
                 R"({{end}}{{kebabcase "myS3Bucket_x"}})") ==
        "first_name http_server no_https go_path go_path http_2xx http_20x_ok duration_2m3s bld4_"
        "floor_3rd a.b v1_beta1 1_a my-s3-bucket-x");
  CHECK(rendered(R"({{range list "some_words" "http-server" "_a__b_" "GOLANG_IS_GREAT" "a b" "aBC" "ABc" "__)"
                 R"(" "x"}}{{camelcase .}} {{end}})") == "SomeWords HttpServer _A_B_ GolangIsGreat AB ABC Abc ___ X ");
  CHECK_CONTAINS(rendered(R"({{repeat -1 "a"}})"), "strings: negative Repeat count");
}

TEST_CASE("Sprig: defaults and types") {
  CHECK(rendered(R"({{default "d" .nope}} {{default "d" 0}} {{.s | default "d"}} {{default "d"}} )"
                 R"({{empty dict}} {{coalesce 0 "" "c"}} {{coalesce 0}} {{all 1 0}} {{any 0 1}} )"
                 R"({{ternary "y" "n" .b}})") == "d d hello d true c <no value> false true y");
  CHECK(rendered("{{typeOf .n}} {{typeOf 1}} {{typeOf (add 1 1)}} {{typeOf .l}} {{typeOf (until 1)}} "
                 "{{typeOf (keys .m)}} {{kindOf .m}} {{kindOf .null}} {{kindOf now}} "
                 R"({{kindIs "float64" .f}} {{typeIs "string" .s}})") ==
        "int64 int int64 []interface {} []int []string map invalid struct true true");
  CHECK(rendered(R"({{deepEqual .n 3}} {{deepEqual .l .l}} {{deepEqual (list "a") (splitList "," "a")}} )"
                 R"({{has 1 .l}} {{has "a" .l}} {{has 1 .nope}})") == "false true false false true false");
  CHECK_CONTAINS(rendered(R"({{fail "stop"}})"), "stop");
}

TEST_CASE("Sprig: lists") {
  CHECK(rendered("{{append .l 4}} {{prepend (list 1) 0}} {{first .l}} {{last .l}} {{rest .l}} "
                 "{{initial .l}} {{reverse .l}} {{first list}} {{rest list | toJson}} {{list | toJson}}") ==
        "[1 a <nil> 4] [0 1] 1 <no value> [a <nil>] [1 a] [<nil> a 1] <no value> null []");
  CHECK(rendered(R"({{compact (list 0 1 "" "a" nil)}} {{uniq (list 1 1 "1" 2)}} )"
                 "{{without (list 1 2 3) 1 3}} {{slice .l 1}} {{slice .l 0 1}} {{slice list}} "
                 R"({{concat .l (list 9)}} {{chunk 2 (until 5)}} {{sortAlpha (list "b" 10 9)}})") ==
        "[1 a] [1 1 2] [2] [a <nil>] [1] <no value> [1 a <nil> 9] [[0 1] [2 3] [4]] [10 9 b]");
  CHECK_CONTAINS(rendered(R"({{slice "abc" 1}})"), "expected a list; got string");
  CHECK_CONTAINS(rendered("{{slice .l 2 1}}"), "slice index out of bounds");
  CHECK_CONTAINS(rendered("{{append .nope 1}}"), "expected a list; got <nil>");
}

TEST_CASE("Sprig: dicts") {
  CHECK(rendered(R"({{$d := dict "a" 1 2 "b" "c"}}{{$e := $d}}{{$_ := set $e "z" .nope}})"
                 R"({{$_ := unset $d "a"}}{{$d}} {{get $d "no"}}|{{hasKey $d "z"}} {{keys $d | sortAlpha}})") ==
        "map[2:b c: z:<nil>] |true [2 c z]");
  CHECK(rendered(R"({{pick .m "k" "no"}} {{omit .m "k"}} {{pluck "k" .m (dict "k" 2) dict}} )"
                 R"({{values (dict "a" 1)}} {{dig "in" "x" "d" .m}} {{dig "in" "no" "d" .m}})") ==
        "map[k:v] map[in:map[x:1]] [v 2] [1] 1 d");
  CHECK_CONTAINS(rendered(R"({{dig "k" "x" "d" .m}})"), R"(cannot look for "x" in string)");
  CHECK_CONTAINS(rendered(R"({{set .nope "a" 1}})"), "assignment to entry in nil map");
  CHECK(rendered(R"({{merge (dict "a" 1 "z" 0 "m" (dict "x" 1) "l" (list 1) "e" list) (dict "a" 2 "z" 5 "m" )"
                 R"((dict "x" 2 "y" 2) "l" (list 2) "e" (list 3) "n" nil "new" false)}})") ==
        "map[a:1 e:[3] l:[1] m:map[x:1 y:2] new:false z:5]");
  CHECK(rendered(R"({{mergeOverwrite (dict "a" 1 "m" (dict "x" 1 "k" 1) "l" (list 1) "n" 1 "s" "x") (dict "a)"
                 R"(" 0 "m" (dict "x" "") "l" list "n" nil "s" (dict "q" 1))}})") ==
        "map[a:0 l:[] m:map[k:1 x:] n:<nil> s:map[q:1]]");
  CHECK(rendered(R"({{merge (dict "a" 1 "b" (dict "x" 1) "c" "s") (dict "a" (dict "q" 1) "b" 2 "c" (list 1)))"
                 "}} {{merge .nope .m}}") == "map[a:1 b:map[x:1] c:s] map[in:map[x:1] k:v]");
  CHECK(rendered(R"({{$c := deepCopy .m}}{{$_ := set $c.in "x" 9}}{{.m.in.x}} )"
                 R"({{$_ := set .m.in "x" 8}}{{.m.in.x}})") == "1 8");
}

TEST_CASE("Sprig: numbers") {
  CHECK(rendered(R"({{add 1 "2" 3.9 true .nope}} {{sub 1 3}} {{mul 2 3 4}} {{div -7 2}} {{mod -7 2}} )"
                 R"({{add1 .n}} {{max 1 "5" 2}} {{min 3 2.9}} {{add 9223372036854775807 1}})") ==
        "7 -2 24 -3 -1 4 5 2 -9223372036854775808");
  CHECK(rendered(R"({{int "0x10"}} {{int "010"}} {{int "1.0"}} {{int "1.5"}} {{int " 1"}} {{int64 -2.7}} )"
                 R"({{float64 "1e3"}} {{float64 "x"}} {{atoi "+08"}} {{toDecimal "0777"}})") ==
        "16 8 1 0 0 -2 1000 0 8 511");
  CHECK(rendered("{{addf 0.1 0.2}} {{subf 1000.1 1000}} {{mulf 1.1 1.1 -3}} {{divf 10 3}} {{divf 2 3}} "
                 "{{divf -1 8}} {{add1f 1.5}} {{maxf 1 2.5}} {{minf 1 -0.5}} {{addf 1e30 1e-30}} "
                 "{{mulf 1024 1024}} {{addf}}") ==
        "0.3 0.1 -3.63 3.3333333333333335 0.6666666666666667 -0.125 2.5 2.5 -0.5 1e+30 1.048576e+"
        "06 0");
  CHECK(rendered(R"({{floor 1.9}} {{ceil "1.1"}} {{round 123.555 2}} {{round -1.2 0}} {{round 1.3 0 0.3}})") ==
        "1 2 123.56 -2 2");
  CHECK(rendered("{{until 3}} {{until -2}} {{untilStep 0 9 4}} {{untilStep 0 3 0}} {{seq 3}}|{{seq 0}}|"
                 "{{seq 5 3}}|{{seq 0 3 10}}|{{seq 0 -2 -5}}|{{seq 5 1 1}}") ==
        "[0 1 2] [0 -1] [0 4 8] [] 1 2 3|1 0|5 4 3|0 3 6 9|0 -2 -4|");
  CHECK_CONTAINS(rendered("{{div 1 0}}"), "integer divide by zero");
  CHECK_CONTAINS(rendered("{{divf 1 0}}"), "decimal division by 0");
}

TEST_CASE("Sprig: encodings") {
  CHECK(rendered(R"({{b64enc "é"}} {{b64dec "w6k="}} {{b32enc "hi"}} {{b32dec "NBUQ===="}} )"
                 R"({{adler32sum "hello"}} {{sha1sum "a"}} {{sha256sum "a" | trunc 8}} {{sha512sum "a" |)"
                 " trunc 8}}") ==
        "w6k= é NBUQ==== hi 103547413 86f7e437faa5a7fce15d1ddcb9eaeaea377667b8 ca978112 1f40fc92");
  CHECK(rendered(R"({{b64dec "a!b="}}|{{b64dec "YQ"}}|{{b32dec "nb"}})") ==
        "illegal base64 data at input byte 1|illegal base64 data at input byte 0|"
        "illegal base32 data at input byte 0");
  CHECK(rendered(R"({{toJson .m}} {{toJson "<a>&"}} {{toRawJson "<a>"}} {{toJson .nope}} {{toJson 1e21}} )"
                 R"({{toPrettyJson (dict "a" .l "e" dict)}})") ==
        "{\"in\":{\"x\":1},\"k\":\"v\"} \"\\u003ca\\u003e\\u0026\" \"<a>\" null 1e+21 {\n  \"a\": [\n    1,\n"
        "    \"a\",\n    null\n  ],\n  \"e\": {}\n}");
  CHECK(rendered(R"({{(fromJson "{\"a\": 1000000, \"b\": [null]}")}} {{fromJson "x"}} )"
                 R"({{typeOf (fromJson "1")}})") == "map[a:1e+06 b:[<nil>]] <no value> float64");
  CHECK_CONTAINS(rendered(R"({{mustFromJson "{"}})"), "invalid JSON: missing a name for object member");
}

TEST_CASE("Sprig: regular expressions") {
  CHECK(rendered(R"({{regexMatch "^h.*o$" .s}} {{regexMatch "(" "a"}} {{regexFind "l+" .s}} )"
                 R"({{regexFindAll "l|o" .s -1}} {{regexFindAll "l|o" .s 2}} {{regexFindAll "x" .s -1 |)"
                 " toJson}}") == "true false ll [l l o] [l l] null");
  CHECK(rendered(R"({{regexReplaceAll "a(x*)b" "-ab-axxb-" "${1}W$1W$$"}} )"
                 R"({{regexReplaceAll "b*" "abc" "-"}} {{regexReplaceAllLiteral "a" "banana" "$1"}} )"
                 R"x({{regexReplaceAll "(?P<n>l+)" .s "[$n]"}} {{regexQuoteMeta "1.2+[a]-"}})x") ==
        R"(-W$-xxW$- -a-c- b$1n$1n$1 he[ll]o 1\.2\+\[a\]-)");
  CHECK(rendered(R"({{regexSplit "z+" "pizza" -1 | toJson}} {{regexSplit "" "abc" -1 | toJson}} )"
                 R"({{regexSplit "," "a,b,c," 2 | toJson}} {{regexSplit "," ",a," -1 | toJson}})") ==
        R"(["pi","a"] ["a","b","c"] ["a","b,c,"] ["","a",""])");
  CHECK_CONTAINS(rendered(R"({{regexFind "(" "a"}})"), "error parsing regexp: missing ): (");
}

TEST_CASE("Sprig: paths and URLs") {
  CHECK(rendered(R"({{base "a/b/"}} {{base ""}} {{base "/"}} {{dir "a/b/c"}} {{dir "a"}} )"
                 R"({{clean "/a/../../b//./c/"}} {{clean "../a/.."}} {{ext "a.b/c.tar.gz"}} {{ext "a.b/c"}}|)"
                 R"({{isAbs "/a"}})") == "b . / a/b . /b/c .. .gz |true");
  CHECK(rendered(R"({{urlParse "HTTPS://u:p%40@h.io:8080/a%20b?q=1&r#f" | toRawJson}})") ==
        R"({"fragment":"f","host":"h.io:8080","hostname":"h.io","opaque":"","path":"/a b","query":")"
        R"(q=1&r","scheme":"https","userinfo":"u:p%40"})");
  CHECK(rendered(R"({{urlParse "mailto:a@b" | toRawJson}}{{urlParse "//[::1]:80" |)"
                 R"( toRawJson}}{{urlParse "h.io/p" | toRawJson}})") ==
        R"({"fragment":"","host":"","hostname":"","opaque":"a@b","path":"","query":"","scheme":"mai)"
        R"(lto","userinfo":""}{"fragment":"","host":"[::1]:80","hostname":"::1","opaque":"","path":)"
        R"("","query":"","scheme":"","userinfo":""}{"fragment":"","host":"","hostname":"","opaque":)"
        R"("","path":"h.io/p","query":"","scheme":"","userinfo":""})");
  CHECK(rendered(R"({{urlJoin (dict "scheme" "http" "host" "h:80" "path" "a b" "query" "q=1" "fragment" "f g)"
                 R"(" "userinfo" "u:p")}} {{urlJoin (dict "path" "/p")}})") == "http://u:p@h:80/a%20b?q=1#f%20g /p");
  CHECK_CONTAINS(rendered(R"({{urlParse "http://h:x/"}})"), R"(unable to parse url "http://h:x/")");
  CHECK_CONTAINS(rendered(R"({{urlParse "1.2.3.4:80"}})"), R"(unable to parse url "1.2.3.4:80")");
}

TEST_CASE("Sprig: versions") {
  CHECK(rendered(R"({{$v := semver "v1.2-rc.1+b5"}}{{$v}} {{$v.Major}} {{$v.Patch}} {{$v.Prerelease}} )"
                 R"({{$v.Original}} {{semver "1.2.0" | $v.Compare}} )"
                 R"({{(semver "1.0.0-2").LessThan (semver "1.0.0-10")}})") ==
        "1.2.0-rc.1+b5 1 0 rc.1 v1.2-rc.1+b5 -1 true");
  CHECK(rendered(R"({{range list ">=1.2" ">1.2" "<=1.2" "1.2.x" "~1.2.1" "^1.0" "^0.1" "1.0 - 1.2.3" "<1 ||)"
                 R"( >1.2.2, <2" "!=1.2" "*" "=1.2.3" "~1" "> 1.2.3" "!=1.2.4" "^*" "<=*"}})"
                 R"({{if semverCompare . "1.2.3"}}y{{else}}n{{end}}{{end}})") == "ynyyyynyynyyynynn");
  CHECK(rendered(R"({{range list ">=1.0" ">=1.0-0" ">=1.0-0 <2" "!=1.0.0" "*"}})"
                 R"({{if semverCompare . "1.2.3-rc1"}}y{{else}}n{{end}}{{end}})") == "nyynn");
  CHECK_CONTAINS(rendered(R"({{semver "one"}})"), R"(invalid semantic version "one")");
  CHECK_CONTAINS(rendered(R"({{semverCompare "about 1" "1.0.0"}})"), R"(invalid semantic version "about")");
}

TEST_CASE("Sprig: dates") {
  CHECK(rendered(R"({{dateInZone "Mon Monday Jan January _2 2 02 002 06 2006 3:4:5 03:04:05 15 PM pm MST Z07)"
                 R"(:00 -0700 .000 Month" 1700000000 "UTC"}} {{htmlDateInZone 0 "UTC"}})") ==
        "Tue Tuesday Nov November 14 14 14 318 23 2023 10:13:20 10:13:20 22 PM pm UTC Z +0000 .00"
        "0 Month 1970-01-01");
  CHECK(rendered(R"({{$t := toDate "2006-01-02T15:04:05Z07:00" "2024-02-29T23:00:01.5+02:00"}}{{$t}} )"
                 R"({{toJson $t}} {{unixEpoch $t}} {{dateModify "1h30m" $t}} {{$t.Year}} )"
                 R"({{$t.UTC.Format "15:04"}} {{$t.AddDate 1 0 0}})") ==
        R"(2024-02-29 23:00:01.5 +0200 +0200 "2024-02-29T23:00:01.5+02:00" 1709240401 2024-03-01 00)"
        ":30:01.5 +0200 +0200 2024 21:00 2025-03-01 23:00:01.5 +0200 +0200");
  CHECK(rendered(R"({{toDate "Jan _2 06 3PM" "feb  3 69 12AM" | toJson}} {{toDate "2006" "x" | toJson}})") ==
        R"("1969-02-03T00:00:00Z" "0001-01-01T00:00:00Z")");
  CHECK_CONTAINS(rendered(R"({{mustToDate "2006-01-02" "2023-02-29"}})"),
                 R"(cannot parse "2023-02-29" as "2006-01-02")");
  CHECK(rendered(R"({{duration "95"}} {{duration 95}} {{duration .n}} {{durationRound "2h10m5s"}} )"
                 R"({{durationRound "2400h"}} {{durationRound "1h"}})") == "1m35s 0s 3s 2h 3mo 60m");
}

}  // namespace
}  // namespace crosscheck::test
