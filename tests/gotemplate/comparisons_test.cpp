#include "gotemplate/comparisons.h"

#include "gotemplate/rendering.h"
#include "support/check.h"

namespace crosscheck::gotemplate {
namespace {

std::string compared_in(std::string_view text) {
  std::vector<std::string> found;
  for (const Comparison& comparison : find_comparisons(Template::parse(text, 0, test::sprig_options())))
    found.push_back(join(comparison.fields, ",") + doc::to_json(doc::Value::list(comparison.constants)));
  return join(found, " ");
}

TEST_CASE("comparisons: constants are paired with the fields that they are held against") {
  CHECK(compared_in(R"({{ if eq .spec.size "s" "m" }}{{ end }})") == R"(size["s","m"])");
  CHECK(compared_in(R"({{ if and (gt (int .a) 3) (.b | hasPrefix "x") }}{{ end }})") == R"(a[3] b["x"])");
  CHECK(compared_in(R"({{ $t := .spec.tier }}{{ has $t (list "a" "b") }})") == R"(tier["a","b"])");
  CHECK(compared_in(R"({{ range .zones }}{{ if ne . "z" }}{{ end }}{{ end }})") == R"(zones["z"])");
  CHECK(compared_in(R"({{ eq (index . "my-key") "v" }})") == R"(my-key["v"])");
  CHECK(compared_in(R"({{ printf "%s" .a }}{{ eq .a .b }})").empty());
}

}  // namespace
}  // namespace crosscheck::gotemplate
