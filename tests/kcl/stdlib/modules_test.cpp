// Each result is what that version of the official engine gives, and each error is one there too.

#include "kcl/stdlib/snippets.h"
#include "support/check.h"

namespace crosscheck::test {
namespace {

TEST_CASE("KCL math and units") {
  CHECK(kcl_value("[math.ceil(1.2), math.floor(-1.2), math.factorial(20), math.factorial(3.0), "
                  "math.gcd(-4, 6), math.modf(-1.5), math.modf(2), math.sqrt(4), math.sqrt(-1), "
                  "math.isnan(1)]") ==
        "[2, -2, 2432902008176640000, 6.0, 2, [-0.5, -1.0], [0.0, 2.0], 2.0, null, false]");
  CHECK(kcl_value("[math.log(10), math.log(8, 2.0), math.log(8.0, 2), math.log(8.0, e = 2.0), "
                  "math.log1p(1), math.log2(10), math.log10(1000), math.exp(1), math.expm1(1e-9)]") ==
        "[2, 3, 2.0794415416798357, 2.0794415416798357, 1.0986122886681096, 3, 3.0, "
        "2.718281828459045, 1.0000000005000001e-9]");
  CHECK(kcl_value("[math.pow(2, 10), math.pow(2, -1), math.pow(1.1, 10), math.pow(1.1, -3), math.pow(4, "
                  "0.5), math.pow(3, 50)]") ==
        "[1024, 0.5, 2.593742460100002, 0.7513148009015775, 2.0, 6048575297968530377]");
  CHECK_CONTAINS(kcl_value("math.factorial(21)"), "error: factorial() result overflow");
  CHECK_CONTAINS(kcl_value("math.pow(x = 2, y = 2)"), "error: missing the required argument 'n'");
  CHECK(kcl_value("[units.m, units.Ki, units.P, units.to_m(0.5), units.to_n(1), units.to_K(2500), "
                  "units.to_Gi(1073741824), units.to_u(-0.000003)]") ==
        R"([0.001, 1024, 1000000000000000, "500m", "999999999n", "2K", "1Gi", "-3u"])");
}

TEST_CASE("KCL encodings and digests") {
  CHECK(kcl_value(R"([base64.encode("é"), base64.decode("YQ"), base64.decode("w6k="), )"
                  R"(base32.encode("hello!"), base32.decode("me"), base32.decode("74======")])") ==
        R"(["w6k=", "a", "é", "NBSWY3DPEE======", "a", null])");
  CHECK_CONTAINS(kcl_value(R"(base64.decode("YR=="))"), "error: the text is not base64");
  CHECK_CONTAINS(kcl_value(R"(base64.decode("/w=="))"), "error: the decoded bytes are not UTF-8");
  CHECK_CONTAINS(kcl_value(R"(base64.decode("YQ==\n"))"), "error: the text is not base64");
  CHECK_CONTAINS(kcl_value(R"(base32.decode("1"))"), "error: the text is not base32");
  CHECK(kcl_value(R"([crypto.md5("a"), crypto.sha1("a"), crypto.sha224("a"), crypto.md5("é", "latin1"), )"
                  R"(crypto.md5("中", encoding = "GBK"), crypto.md5("a", "utf-16")])") ==
        R"(["0cc175b9c0f1b6a831c399e269772661", "86f7e437faa5a7fce15d1ddcb9eaeaea377667b8", )"
        R"("abd37534c7d9a2efb9465de931cd7055ffdb8879563ae98078d6d6d5", )"
        R"("3406877694691ddd1dfb0aca54681407", "5301da37e5ffca1823a5cef67488d4bf", )"
        R"("0cc175b9c0f1b6a831c399e269772661"])");
  CHECK(kcl_value(R"([crypto.blake3(""), crypto.blake3("a" * 1024), crypto.blake3("ab" * 2561), )"
                  "len(crypto.uuid())]") ==
        R"(["af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262", )"
        R"("5a1c9e5d85d9898297037e8e24f69bb0e604a84c91c3b3ef4784a374812900d9", )"
        R"("3b3101ffedd1ff6ade689e66a027067e3b090d2e6eb20e1567bd832f9894956c", 36])");
  CHECK_CONTAINS(kcl_value(R"(crypto.md5("a", "nope"))"), "error: unknown encoding nope");
  CHECK_CONTAINS(kcl_value(R"(crypto.md5("中", "ascii"))"), "error: encoding errors occurred while encoding to");
}

TEST_CASE("KCL json") {
  CHECK(kcl_value(R"(json.encode([1e21, 1e-7, 1.0, 1Ki, "\x01é<\n", None, Undefined, {}]))") ==
        R"("[1e+21, 1e-7, 1.0, 1024.0, \"\\u0001é<\\n\", null, {}]")");
  CHECK(kcl_value(R"(json.encode([1e21, 1e-7, 1.0, 1Ki, "\x01é<\n", None, Undefined, {}]))", kcl::Version::k0_12_3) ==
        R"("[1e21, 1e-7, 1.0, 1024.0, \"\\u0001é<\\n\", null, {}]")");
  CHECK(kcl_value("[json.encode({b = None, a = [], _c = {d = [1]}}, indent = 2), json.encode({b = None, "
                  "a = 1, _c = 2}, sort_keys = True, ignore_private = True, ignore_none = True)]") ==
        R"(["{\n  \"b\": null,\n  \"a\": [],\n  \"_c\": {\n    \"d\": [\n      1\n    ]\n  }\n}", )"
        R"("{\"a\": 1}"])");
  CHECK(kcl_value(R"(json.decode('{"b": 1, "a": [1.0, 1e2, null, 223221.11021323866, 18446744073709551616], )"
                  R"("b": "\\ud83d\\ude00"}'))") ==
        R"({"b": "😀", "a": [1.0, 100.0, null, 223221.11021323863, 1.8446744073709552e+19]})");
  CHECK(kcl_value(R"(json.decode('{"b": 1, "a": [1.0, 1e2, null, 223221.11021323866, 18446744073709551616], )"
                  R"("b": "\\ud83d\\ude00"}'))",
                  kcl::Version::k0_12_3) ==
        R"({"b": "😀", "a": [1.0, 100.0, null, 223221.11021323863, 1.8446744073709552e19]})");
  CHECK(kcl_value(R"([json.validate(t) for t in ["", "1", "{a: 1}", "[1,]", "01", " null ", "1 2", "1e999", )"
                  R"("[" * 127 + "]" * 127, "[" * 128 + "]" * 128]])") ==
        "[false, true, false, false, false, true, false, false, true, false]");
  CHECK_CONTAINS(kcl_value(R"(json.decode('{"a": 1}') | {a: 2})"),
                 "error: conflicting values on the attribute 'a' between 1");
  CHECK(kcl_value("json.merge({a = 1, b = {c = 1, d = 2}, e = 3, f = 4}, {a = None, b = {c = None, "
                  "g = {h = None}}, i = [1]})") == R"({"f": 4, "b": {"d": 2, "g": {}}, "e": 3, "i": [1]})");
  CHECK_CONTAINS(kcl_value("json.merge({a = 1, b = {c = 1, d = 2}, e = 3, f = 4}, {a = None, b = {c = None, "
                           "g = {h = None}}, i = [1]})",
                           kcl::Version::k0_12_3),
                 "error: module json has no attribute `merge`");
  CHECK_CONTAINS(kcl_value("collection.union_all([{a = 1, b = {c = 1}}, {a = 2, b: {d = 2}}])"),
                 "error: collection.union_all() fails");
}

TEST_CASE("KCL yaml") {
  CHECK(kcl_value(R"(yaml.decode("a: yes\nb: 0o17\nc: 017\nd: 1_0\ne: ~\nf: &x {k: 1}\ng: {<<: *x}\n1: 2\nh: )"
                  R"(.inf\ni: !!str 1\na: 2\nj: -0x1F\nk: 1e3\nl: '1'\nm: +1"))") ==
        R"({"a": 2, "b": 15, "c": "017", "d": "1_0", "e": null, "f": {"k": 1}, )"
        R"("g": {"<<": {"k": 1}}, "1": 2, "h": null, "i": "1", "j": -31, "k": 1000.0, "l": "1", )"
        R"("m": 1})");
  CHECK(kcl_value(R"([yaml.decode(""), yaml.decode_all(""), yaml.decode_all("a: 1\n---\n---\n- 2")])") ==
        R"([null, [null], [{"a": 1}, null, [2]]])");
  CHECK(kcl_value(R"([yaml.validate(t) for t in ["a: [", "a: !x 1", "? [1]\n: 2", "a: *x", "a\n---\nb", )"
                  R"("a: !!int x", "a: b: c"]])") == "[false, false, false, false, true, false, false]");
  CHECK_CONTAINS(kcl_value(R"(yaml.decode("a\n---\nb"))"), "error: the YAML has more than one document; use");
  CHECK(kcl_value(R"([yaml.encode("a"), yaml.encode("a\n\n"), yaml.encode([]), yaml.encode({b = None, )"
                  "_a = 1}, sort_keys = True), yaml.encode_all([{a = 1}, 2]), 1]") ==
        R"(["a\n", "|+\n  a\n\n", "[]\n", "_a: 1\nb: null\n", "a: 1\n\n---\n2\n", 1])");
}

TEST_CASE("KCL regex") {
  CHECK(kcl_value(R"([regex.match("ba", "a"), regex.match("a\n", "a$"), regex.search("é", r"^\w$"), )"
                  R"(regex.match("٣", r"\d"), regex.match("A", "(?i)a"), regex.match("f", r"[\h]")])") ==
        "[true, false, true, true, true, true]");
  CHECK(kcl_value(R"x([regex.match("ab", r"a(?=b)"), regex.match("aa", r"(a)\1"), regex.match("xb", )x"
                  R"(r"(?<!a)b"), regex.match("ab", "(?x) a b"), regex.match("b", "[a[b]]"), )"
                  R"(regex.match("b", "^a{,2}b")])") == "[true, true, true, true, true, true]");
  CHECK(kcl_value(R"x([regex.replace("abc", "(?<x>b)", r"[$1$x\1$$$1a]"), regex.replace("abc", "b*", "-"), )x"
                  R"(regex.replace("aaa", "a", "b", 2), regex.replace("é", "", "-"), regex.replace("aXb", )"
                  R"(r"(?<=a)X", "$0$0")])") == R"(["a[bb\\1$]c", "-a-c-", "bba", "-é-", "aXXb"])");
  CHECK(kcl_value(R"x([regex.findall("ab", "(a)b"), regex.findall("a1b2", r"(\w)(\d)"), regex.findall("abc", )x"
                  R"("b*"), regex.split("a,b,c", ","), regex.split("a,b,c", ",", 1)])") ==
        R"([["ab"], [["a", "1"], ["b", "2"]], ["", "b", ""], ["a", "b", "c"], ["a"]])");
  CHECK(kcl_value(R"([regex.compile(p) for p in [r"\-\/\_\ ", "a{", r"\Z", r"[\w-.]", "[a[b]", "a{1001}", )"
                  R"(r"\Qa\E", "*a", r"\u0041", "a**", "a++", r"\1", "(", "[]a]", r"\p{Greek}"]])") ==
        "[true, true, false, false, false, true, false, false, true, false, true, false, false, "
        "true, true]");
  CHECK_CONTAINS(kcl_value(R"x(regex.findall("a", "(a)|(b)"))x"),
                 "error: regex.findall() cannot return a group that took no");
  CHECK_CONTAINS(kcl_value(R"(regex.match("a", "("))"), "error: invalid regular expression '(': missing closing");
}

TEST_CASE("KCL net") {
  CHECK(kcl_value(R"([net.parse_IP("2001:DB8:0:0:1:0:0:1"), net.IP_string("::1.2.3.4"), )"
                  R"(net.IP_string("::ffff:1.2.3.4"), net.IP_string("01.2.3.4"), )"
                  R"(net.to_IP4("::ffff:1.2.3.4"), net.to_IP6("1.2.3.4"), net.to_IP4("1::"), net.to_IP6("x")])") ==
        R"(["2001:db8::1:0:0:1", "::102:304", "::ffff:1.2.3.4", "", "1.2.3.4", "::ffff:1.2.3.4", )"
        R"("can not parse 1:: ipv6 to ipv4!", )"
        R"("can not both parse x to ipv6 and ipv4,err:invalid IPv4 address syntax"])");
  CHECK(kcl_value(R"([net.is_global_unicast_IP(a) for a in ["8.8.8.8", "10.0.0.1", "192.0.0.9", )"
                  R"("100.64.0.1", "2001:db8::1", "2600::1", "64:ff9b::8.8.8.8", "x"]])") ==
        "[true, false, true, false, false, true, true, false]");
  CHECK(kcl_value(R"([net.is_loopback_IP("::1"), net.is_multicast_IP("239.0.0.1"), )"
                  R"(net.is_link_local_multicast_IP("ff12::1"), )"
                  R"(net.is_interface_local_multicast_IP("ff01::1"), )"
                  R"(net.is_link_local_unicast_IP("169.254.0.1"), net.is_unspecified_IP("::"), )"
                  R"(net.is_IPv4("::1"), net.is_IP("1.2.3")])") ==
        "[true, true, true, true, true, true, false, false]");
  CHECK(kcl_value(R"(net.is_IPv6("::1"))") == "true");
  CHECK_CONTAINS(kcl_value(R"(net.is_IPv6("::1"))", kcl::Version::k0_12_3),
                 "error: module net has no attribute `is_IPv6`");
  CHECK(kcl_value(R"([net.split_host_port("[::1]:80"), net.split_host_port(":80"), net.join_host_port("::1", )"
                  R"(80), net.join_host_port("a", "b")])") == R"([["::1", "80"], ["", "80"], "[::1]:80", "a:b"])");
  CHECK_CONTAINS(kcl_value(R"(net.split_host_port("::1:80"))"), R"(error: ip_end_point "::1:80" too many colons)");
  CHECK(kcl_value(R"([net.parse_CIDR("10.0.0.0/8"), net.parse_CIDR("10.0.0.1/8"), net.parse_CIDR("::1"), )"
                  R"(net.parse_CIDR("10/8"), net.is_IP_in_CIDR("1.2.3.4", "::ffff:0:0/96"), )"
                  R"(net.CIDR_netmask("10.0.0.0/12")])") ==
        R"([{"ip": "10.0.0.0", "mask": 8}, {}, {"ip": "::1", "mask": 128}, {}, true, "255.240.0.0"])");
  CHECK(kcl_value(R"([net.CIDR_subnet("10.0.0.0/16", 8, 255), net.CIDR_subnet("fd00::/56", 8, 1), )"
                  R"(net.CIDR_host("10.0.0.0/24", -1), net.CIDR_host("::/0", -2), )"
                  R"(net.CIDR_subnets("10.0.0.0/16", [4, 2, 8, 4, 8])])") ==
        R"(["10.0.255.0/24", "fd00:0:0:1::/64", "10.0.0.255", )"
        R"("ffff:ffff:ffff:ffff:ffff:ffff:ffff:fffe", ["10.0.0.0/20", "10.0.64.0/18", )"
        R"("10.0.16.0/24", "10.0.32.0/20", "10.0.17.0/24"]])");
  CHECK_CONTAINS(kcl_value(R"(net.CIDR_subnet("10.0.0.0/16", 8, 256))"),
                 "error: there is no room for that subnet of 8 additional");
  CHECK_CONTAINS(kcl_value(R"(net.CIDR_subnets("10.0.0.0/16", [1, 1, 1]))"),
                 "error: there is no room for that subnet of 1 additional");
  CHECK_CONTAINS(kcl_value(R"(net.CIDR_host("10.0.0.0/24", 256))"),
                 "error: CIDR_host() prefix of 24 does not accommodate a host");
}

TEST_CASE("KCL dates and durations") {
  CHECK(kcl_value(R"([datetime.validate(d, "%Y-%m-%d") for d in ["2024-02-29", "2023-02-29", "2024-2-3", )"
                  R"("2024-02", " 2024-01-01", "2024-01-01 "]])") == "[true, false, true, false, true, false]");
  CHECK(kcl_value(R"([datetime.validate(p[0], p[1]) for p in [["2024", "%Y"], ["23:59:60", "%T"], ["10", )"
                  R"("%H"], ["1:05 pm", "%I:%M %p"], ["Mon 2024-01-02", "%a %F"], ["2024 366", "%Y %j"], )"
                  R"(["2024-01-01T00:00:00.5Z", "%+"], ["5", "%s"], ["10:00 +0200", "%R %z"], ["1 march 99", )"
                  R"("%d %B %y"], ["2024-W01-1", "%G-W%V-%u"]]])") ==
        "[false, true, false, true, false, true, true, true, true, true, true]");
  CHECK(kcl_value(R"([datetime.is_rfc3339(d) for d in ["2024-01-01T00:00:00Z", )"
                  R"("2024-01-01 00:00:00.1+02:00", "2024-01-01T00:00:00", "2024-01-01T24:00:00Z"]])") ==
        "[true, true, false, false]");
  CHECK_CONTAINS(kcl_value(R"([datetime.is_rfc3339(d) for d in ["2024-01-01T00:00:00Z", )"
                           R"("2024-01-01 00:00:00.1+02:00", "2024-01-01T00:00:00", "2024-01-01T24:00:00Z"]])",
                           kcl::Version::k0_12_3),
                 "error: module datetime has no attribute `is_rfc3339`");
  CHECK(kcl_value(R"([datetime.is_iso8601(d) for d in ["P1Y2M", "PT0.5S", "P", "PT", "P1DT", "P1H"]])") ==
        "[true, true, false, false, false, false]");
  CHECK_CONTAINS(kcl_value(R"([datetime.is_iso8601(d) for d in ["P1Y2M", "PT0.5S", "P", "PT", "P1DT", "P1H"]])",
                           kcl::Version::k0_12_3),
                 "error: module datetime has no attribute `is_iso8601`");
  CHECK(kcl_value(R"(datetime.now("%Y %z %Z %s %f %.3f %+ %c %v %-d %_m %j %U %W %V %G %a %B %P %I %%", )"
                  "1700000000.25)") ==
        R"("2023 +0000 +00:00 1700000000 250000000 .250 2023-11-14T22:13:20.250+00:00 Tue Nov 14 22)"
        R"(:13:20 2023 14-Nov-2023 14 11 318 46 46 46 2023 Tue November pm 10 %")");
  CHECK_CONTAINS(kcl_value(R"(datetime.now("%Y %z %Z %s %f %.3f %+ %c %v %-d %_m %j %U %W %V %G %a %B %P %I %%", )"
                           "1700000000.25)",
                           kcl::Version::k0_12_3),
                 "error: `datetime.now` takes 1 argument, not 2");
  CHECK_CONTAINS(kcl_value(R"(datetime.now("%Q"))"), "error: %Q is not a specifier of a date format");
  CHECK(kcl_value("[duration.second(90), duration.hour(1.5), duration.day(0), "
                  R"(duration.from_seconds(3600.001), duration.to_seconds("1d2h"), duration.parse("60s"), )"
                  R"(duration.add("30m", "60s")])") ==
        R"(["1m30s", "1h30m", "0s", "1h0.0010000000002037268s", 93600.0, "1m", "31m"])");
  CHECK(kcl_value(R"([duration.is_valid(d) for d in ["", "1", "1ms", "2h1d", "1h1h", " .5s ", "-1s"]])") ==
        "[false, false, false, false, true, true, false]");
  CHECK(kcl_value(R"([duration.add_to_datetime("2024-02-28T23:00:00.5+02:00", "1d0.75s"), )"
                  R"(duration.sub_from_datetime("2024-01-01T00:00:00Z", "0.25s")])") ==
        R"(["2024-02-29T23:00:01.250+02:00", "2023-12-31T23:59:59.750+00:00"])");
  CHECK_CONTAINS(kcl_value(R"(duration.sub("1s", "1m"))"), "error: a duration must be finite and not negative");
}

TEST_CASE("KCL templates") {
  CHECK(kcl_value(R"(template.execute("{{#each a}}{{@index}}:{{this}},{{/each}}{{a}}|{{o}}|{{f}}|{{n}}|)"
                  R"({{no.x}}|{{a.[1]}}|{{len a}}", {a = [1, "x", [2]], o = {b = 1}, f = 1.0, n = None}))") ==
        R"("0:1,1:x,2:[2],[1, x, [2]]|[object]|1.0|||x|3")");
  CHECK(kcl_value(R"(template.execute("{{s}} {{{s}}} {{&s}} \\{{s}} {{! c }}{{!-- }} --}} a {{~s~}} b", )"
                  R"({s = "<&'="}))") == R"("&lt;&amp;&#x27;&#x3D; <&'= <&'= {{s}}  a&lt;&amp;&#x27;&#x3D;b")");
  CHECK(kcl_value(R"(template.execute("{{#if z}}a{{else if (gt n 1)}}b{{else}}c{{/if}}{{#unless z}})"
                  "u{{/unless}}{{#if z includeZero=true}}0{{/if}}{{#with o}}{{k}}{{../n}}{{@root.n}}"
                  R"({{/with}}{{lookup o \"k\"}}", {z = 0, n = 2, o = {k = "v"}}))") == R"("bu0v22v")");
  CHECK(kcl_value(R"(template.execute("a\n  {{#each o as |v k|)"
                  R"(}}\n{{k}}={{v}}{{@key}}{{#if @last}}.{{/if}}\n  {{/each}}\n{{#each e}}x{{else}})"
                  R"(empty{{/each}}", {o = {b = 1, a = 2}, e = []}))") == R"("a\na=2a\nb=1b.\nempty")");
  CHECK(kcl_value(R"([template.execute("{{raw v}}", {v = {a = ["<"]}})])") == R"(["{\"a\":[\"<\"]}"])");
  CHECK(kcl_value(R"([template.execute("{{raw v}}", {v = {a = ["<"]}})])", kcl::Version::k0_12_3) == R"([""])");
  CHECK(kcl_value(R"(template.html_escape("<a b=\"c\">`"))") == R"("&lt;a b&#x3D;&quot;c&quot;&gt;&#x60;")");
  CHECK_CONTAINS(kcl_value(R"(template.execute("{{#if a}}"))"), "error: the block 'if' of a template is not closed");
  CHECK_CONTAINS(kcl_value(R"(template.execute("{{nope 1}}"))"), "error: a template calls the unknown helper 'nope'");
  CHECK(kcl_value(R"([runtime.catch(lambda { assert False, "boom" }), runtime.catch(lambda { 1 })])") == R"(["boom"])");
}

}  // namespace
}  // namespace crosscheck::test
