#include "gotemplate/template.h"

#include <random>

#include "gotemplate/printf.h"
#include "gotemplate/rendering.h"
#include "support/check.h"

namespace crosscheck::test {
namespace {

using gotemplate::Template;

std::string times(int count, std::string_view text) {
  std::string out;
  for (int i = 0; i < count; ++i) out += text;
  return out;
}

TEST_CASE("output points back at the template and at the input") {
  constexpr FileId kTemplate = 1;
  constexpr FileId kInput = 2;
  const std::string text = "a:\n  {{- range .l }}\n- {{ . }}{{ end }}";
  const gotemplate::Output output =
      Template::parse(text, kTemplate).execute(doc::parse_yaml_document("l: [x, z]", kInput));
  REQUIRE(output.text == "a:\n- x\n- z");
  CHECK(output.origin_at(1) == Origin{kTemplate, 1});
  CHECK(output.origin_at(output.text.rfind('-')).offset == text.rfind('-'));
  CHECK(output.origin_at(output.text.find('z')).offset == text.find("{{ . }}"));
  CHECK(output.piece_at(output.text.find('z'))->value_origin == Origin{kInput, 7});
}

TEST_CASE("errors point at what failed") {
  const auto failure = [](std::string_view text) {
    return error_of([&] { Template::parse(text, 1, sprig_options()).execute(doc::Value::map()); });
  };
  CHECK(failure("ab {{ 1 | toJsn }}").origin == Origin{1, 10});
  CHECK_CONTAINS(failure("{{ toJsn 1 }}").fix, "toJson");
  CHECK(failure("ab {{ if 1 }}").origin.offset == 3);
  CHECK(failure("{{ repeat 1 .absent }}").origin.offset == 12);
  CHECK(failure(R"({{ define "t" }}{{ fail "x" }}{{ end }}{{ include "t" . }})").origin.offset == 19);
}

TEST_CASE("options choose the delimiters and what an absent key gives") {
  gotemplate::Options options = sprig_options();
  options.missing_key = gotemplate::parse_option("missingkey=error");
  CHECK(rendered("{{.nope}}", options) == R"(error: map has no entry for key "nope")");
  options.missing_key = gotemplate::parse_option("missingkey=zero");
  CHECK(rendered(R"({{.nope}} {{(split "," "a")._1}}.)", options) == "<no value> .");
  CHECK_CONTAINS(rendered("{{.nope.x}}", options), "nil pointer");
  CHECK(rendered("{{.s}} [[- .s ]]", {.left_delimiter = "[[", .right_delimiter = "]]"}) == "{{.s}}hello");
  CHECK_THROWS_AS(gotemplate::parse_option("missingkey"), Error);
}

TEST_CASE("named templates") {
  CHECK(rendered(R"({{include "t" .m | upper}}{{define "t"}}<{{.k}}>{{end}})") == "<V>");
  CHECK(rendered(R"({{define "t"}} {{end}}{{define "t"}}a{{end}}{{template "t"}})") == "a");
  CHECK_CONTAINS(rendered(R"({{define "t"}}a{{end}}{{define "t"}}b{{end}})"), "multiple definition");
  CHECK_CONTAINS(rendered(R"({{$x := 1}}{{define "t"}}{{$x}}{{end}})"), "undefined variable");
  CHECK(rendered("{{if 0}}" + times(500, "{{else if 0}}") + "{{else}}last{{end}}") == "last");
}

TEST_CASE("a template sees no environment, and what is not built in is named") {
  CHECK(rendered(R"({{env "PATH"}})") == R"(error: function "env" not defined)");
  for (const char* text :
       {R"({{genCA "a" 1}})", R"({{getHostByName "a"}})", R"({{dateInZone "15" 0 "Europe/Paris"}})"}) {
    CHECK_THROWS_AS(Template::parse(text, 0, sprig_options()).execute({}), gotemplate::UnsupportedError);
  }
  CHECK(rendered("{{if false}}{{genCA}}{{end}}").empty());
}

TEST_CASE("random functions differ within a run and repeat between runs") {
  constexpr std::string_view kText = "{{randAlphaNum 8}} {{randInt 5 9}} {{shuffle .s}} {{uuidv4}} {{randBytes 3}}";
  CHECK(rendered(kText) == rendered(kText));
  CHECK(rendered(R"({{eq uuidv4 uuidv4}} {{randNumeric 9 | regexMatch "^[0-9]{9}$"}} {{len uuidv4}})") ==
        "false true 36");
}

TEST_CASE("templates that would never end or fit meet a limit") {
  for (const std::string& text : std::vector<std::string>{
           times(200, "{{if 1}}"), "{{" + times(200, "("), R"({{define "t"}}{{template "t"}}{{end}}{{template "t"}})",
           R"({{define "t"}}{{include "t" .}}{{end}}{{include "t" .}})",
           R"({{$s := repeat 10000000 "a"}}{{range 1000000000}}{{$_ := len $s}}{{end}})",
           R"({{repeat 1000000000 "a"}})", "{{until 1000000000}}",
           R"({{$s := repeat 1000000 "a"}}{{range 100}}{{$s}}{{end}})",
           "{{$l := list}}{{range 100000}}{{$l = list $l}}{{end}}", R"({{$d := dict}}{{set $d "self" $d}})",
           R"({{$d := dict}}{{set $d "self" $d | toJson}})"}) {
    CHECK_CONTAINS(rendered(text), "limit");
  }
}

TEST_CASE("work on a long text or a large value counts as many steps") {
  gotemplate::Options options = sprig_options();
  options.max_steps = 100'000;
  const auto outcome = [&](const std::string& work) {
    return rendered(R"({{$text := repeat 8000 "a"}}{{$tree := list}}{{range 9}}{{$tree = list $tree $tree}}{{end}})"
                    R"({{$dict := dict $text 1}}{{$zeros := fromJson (print "[" (repeat 500 "null,") "0]")}})"
                    "{{range 500}}" +
                        work + "{{end}}ends",
                    options);
  };
  for (const char* cheap : {"len $tree", "index $zeros 1", "hasKey $dict \"a\"", "add 1 2"}) {
    CHECK(outcome(std::string("{{$_ := ") + cheap + "}}") == "ends");
  }
  for (const std::string dear :
       {"deepEqual $tree $tree", "has $tree (list $tree)", "toJson $tree", "print $tree", "dict $tree 1", "keys $dict",
        "omit $dict", "deepCopy $dict", "merge (dict) $dict", "compact $zeros", "join \"\" $zeros", "sha256sum $text",
        "fromJson $text", "now.Format (repeat 100 `a`)", "date (repeat 100 `a`) 0", "regexMatch `a{999}` `a`"}) {
    CAPTURE(dear);
    CHECK_CONTAINS(outcome("{{$_ := " + dear + "}}"), "limit of 100000 steps");
  }
  CHECK_CONTAINS(rendered(R"({{repeat 2000 "a" | print "1.0.0-" | semver}})"), "limit of 1024 bytes");
  CHECK_CONTAINS(outcome("{{$tree}}"), "limit of 100000 steps");
  CHECK_CONTAINS(outcome("{{range $dict}}{{end}}"), "limit of 100000 steps");
  CHECK_CONTAINS(rendered(std::string(gotemplate::kMaxTextBytes + 1, ' ')), "the template is larger than");
}

TEST_CASE("finding all matches meets a limit only if each search reads far beyond its match") {
  for (const std::string call : {"regexFindAll $p $t -1", "regexSplit $p $t -1", "regexReplaceAll $p $t ``"})
    CHECK_CONTAINS(rendered("{{$p := `a*b|a`}}{{$t := repeat 300000 `a`}}{{" + call + "}}"), "limit");
  // Each of these has syntax that the measuring pattern must read as RE2 does.
  for (const std::string pattern :
       {R"(\w+\s*)", "[[:alpha:]]{1,9}[] ]", R"((?i)(?P<n>W)\x6f\162d\pZ)", R"(\x{77}[^\]x]{2}d|x{,2})", "w.*?d"})
    CHECK(rendered("{{len (regexFindAll `" + pattern + "` (repeat 10000 `word `) -1)}}") == "10000");
}

TEST_CASE("a long chain of maps is released without recursion") {
  CHECK(rendered(R"({{$head := dict}}{{$d := $head}}{{range 20000}}{{$d = (set $d "next" dict).next}}{{end}}ok)") ==
        "ok");
}

TEST_CASE("Sprintf takes documents") {
  const doc::Value values = yaml("[a, 3, 2.5e6, [true]]");
  CHECK(gotemplate::go_sprintf("%s-%03d %v %v %d", values.items()) == "a-003 2.5e+06 [true] %!d(MISSING)");
}

TEST_CASE("any quoted text prints as itself") {
  std::mt19937 random(1);
  for (int i = 0; i < 500; ++i) {
    std::string text(random() % 8, ' ');
    for (char& c : text) c = static_cast<char>(random());
    REQUIRE(rendered("{{" + gotemplate::go_quote(text) + "}}") == text);
  }
}

TEST_CASE("any run of tokens gives output or an error inside the template") {
  static constexpr std::array kTokens = {"{{", "{{", "}}",    "}}",   " ",   " ",     "-",      "(",    ")", "|",  ".",
                                         ".l", "$",  "$x",    ":=",   ",",   "1",     "\"",     "'",    "`", "\\", "/*",
                                         "*/", "if", "range", "else", "end", "index", "printf", "\"%[", "é"};
  std::mt19937 random(1);
  const doc::Value data = yaml("l: [1]");
  for (int i = 0; i < 5000; ++i) {
    std::string text = "{{";
    for (auto count = random() % 12; count > 0; --count) text += kTokens.at(random() % kTokens.size());
    const Error error = error_of([&] { Template::parse(text, 1).execute(data); });
    REQUIRE_MESSAGE(error.origin.offset <= text.size(), text);
  }
}

}  // namespace
}  // namespace crosscheck::test
