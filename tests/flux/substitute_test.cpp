#include "flux/substitute.h"

#include <random>

#include "support/check.h"

namespace crosscheck::flux {
namespace {

const Variables kVariables = {{"v", "eu-west-1"}, {"lines", "a\nb"}, {"empty", ""}, {"n", "3"}};

std::string expanded(std::string_view text) {
  std::set<std::string> undefined;
  try {
    const std::string result = substitute_text(text, kVariables, undefined);
    return undefined.empty() ? result : "undefined: " + *undefined.begin();
  } catch (const BadExpression& fault) {
    return fault.what();
  }
}

}  // namespace

TEST_CASE("expressions give what Flux's envsubst gives") {
  const std::pair<const char*, const char*> cases[] = {
      {"${v} $v $${v} ${lines}", "eu-west-1 $v ${v} ab"},
      {"${empty:=d} ${no:-${v}!} ${no=d} ${no:?x} ${no:+x} ${v:+x}", "d eu-west-1! d x x eu-west-1"},
      {"${v:3} ${v:0:2} ${v:${n}:4} ${v:x} ${v:20}", "west-1 eu west eu-west-1 "},
      {"${v/e/E} ${v//e/E} ${v/#eu/us} ${v/%1/2} ${v/#eu/} ${v//-/}",
       "Eu-west-1 Eu-wEst-1 us-west-1 eu-west-2 eu-west-1 euwest1"},
      {"${v#*-} ${v##*-} ${v%-*} ${v%%-*} ${v#[a-f]}", "west-1 1 eu-west eu u-west-1"},
      {"${v^} ${v^^} ${#v}", "Eu-west-1 EU-WEST-1 9"},
      {"${{ secrets.X }}", "unable to parse variable name"},
      {"${}", "unable to parse variable name"},
      {"${v-eu}", "missing closing brace"},
      {"${v", "missing closing brace"},
      {"${__field.name}", "missing closing brace"},
      {"${list[@]}", "missing closing brace"},
      {"${v/a}", "bad substitution"},
      {"${v:=a", "unable to parse substitution within function"},
      {"${1}", "undefined: 1"},
      {"${#no}", "undefined: no"},
      {"${v:=${no}}", "undefined: no"},
  };
  for (const auto& [text, wanted] : cases) CHECK(expanded(text) == wanted);
}

TEST_CASE("any text is expanded or refused, and doubling each dollar keeps it as it is") {
  const std::vector<std::string> pieces = {"${", "}", "$", "v", "no", ":",  "=", "/", "#",
                                           "%",  "^", "*", "[", "\\", "-2", "é", "\n"};
  std::mt19937 random(18);
  for (int run = 0; run < 5000; ++run) {
    std::string text;
    for (auto length = random() % 10; length > 0; --length) text += pieces[random() % pieces.size()];
    INFO(text);
    REQUIRE_NOTHROW(expanded(text));
    REQUIRE(expanded(replace_all(text, "$", "$$")) == text);
  }
}

TEST_CASE("an object is substituted as YAML, unless it opts out") {
  std::set<std::string> undefined;
  CHECK(substitute_object(test::yaml("{a: '${n}', b: '${no}'}"), kVariables, undefined) ==
        test::yaml("{a: 3, b: '${no}'}"));
  CHECK(undefined == std::set<std::string>{"no"});
  const doc::Value opted_out =
      test::yaml("{metadata: {labels: {kustomize.toolkit.fluxcd.io/substitute: disabled}}, a: '${v}'}");
  CHECK(substitute_object(opted_out, kVariables, undefined) == opted_out);
}

}  // namespace crosscheck::flux
