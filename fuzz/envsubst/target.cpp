// Flux's small languages: `${...}`, Go's patterns and ignore files. Also the search for a chart's lines in its output.

#include "fuzz/target.h"

#include "base/text.h"
#include "doc/path.h"
#include "doc/yaml.h"
#include "flux/glob.h"
#include "flux/helm/template_places.h"
#include "flux/ignore_rules.h"
#include "flux/substitute.h"

namespace crosscheck::fuzz {
namespace {

const flux::Variables kVariables = {{"a", "héllo/wörld.txt"}, {"e", ""}, {"n", "3"}};

void try_substituting(std::string_view text) {
  std::set<std::string> undefined;
  try {
    flux::substitute_text(text, kVariables, undefined);
  } catch (const flux::BadExpression& error) {
    require(text.substr(error.offset).starts_with("${"), "a fault lies at an expression");
  }
  for (const std::string& name : undefined) require(!kVariables.contains(name), "a given variable is not undefined");
  require(flux::substitute_text(replace_all(text, "$", "$$"), kVariables, undefined) == text,
          "doubled dollars keep a text");
}

void try_ignoring(std::string_view rules, std::string_view path) {
  flux::matches_go_pattern(rules, path);
  for (const bool is_folder : {false, true}) flux::IgnoreRules(rules).leaves_out(path, is_folder);
  require(flux::IgnoreRules(std::string(rules) + "\n!b\n").leaves_out("a/b", false) == false, "the last rule wins");
}

void try_object(std::string_view text, std::string_view chart_template) {
  doc::Value object;
  if (!accepts([&] { object = doc::parse_yaml_document(text, 1); }) || !object.is_map()) return;
  std::set<std::string> undefined;
  std::string start;
  if (!accepts([&] { flux::substitute_object(object, kVariables, undefined); }))
    flux::find_bad_expression(object, kVariables, start);
  flux::find_use(object, "a");

  Sources sources;
  const FileId file = sources.add("template.yaml", std::string(chart_template));
  flux::place_in_template(object, text, sources, file, doc::Value::map(), {file, 0});
  doc::for_each_value(object, [&](const doc::Path& /*path*/, const doc::Value& value) {
    require(value.place().offset <= chart_template.size(), "a value's place lies inside the template");
  });
}

}  // namespace

void try_input(std::string_view input) {
  try_substituting(input);
  const std::size_t cut = input.find("\n\n");
  if (cut == std::string_view::npos) return;
  try_ignoring(input.substr(0, cut), input.substr(cut + 2));
  try_object(input.substr(0, cut), input.substr(cut + 2));
}

}  // namespace crosscheck::fuzz
