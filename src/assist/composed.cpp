#include "assist/composed.h"

#include <algorithm>

#include "assist/actions.h"
#include "assist/kcl_fields.h"
#include "assist/sketch.h"
#include "assist/step_code.h"
#include "base/text.h"
#include "kcl/syntax/walk.h"

namespace crosscheck::assist {

namespace ast = kcl::ast;

namespace {

constexpr std::string_view kKeyAnnotationEnding = "/composition-resource-name";

void add_from_template(const Code& code, const doc::Value& input, std::vector<Composed>& found) {
  const std::vector<Action> actions = actions_in(code.text(), Delimiters(input));
  const Code yaml = code.rewritten(without_actions(code.text(), actions));
  for (const Span document : documents_in(yaml)) {
    const Sketch root = sketch_of(yaml, document);
    for (const Sketch& annotation : root["metadata"]["annotations"].children) {
      if (annotation.key.ends_with(kKeyAnnotationEnding) && code.text(annotation.span) == annotation.text)
        found.push_back({std::string(annotation.text), type_of(root)});
    }
    for (const Action& action : actions) {
      if (action.first_word == "setResourceNameAnnotation" && touches(document, action.span.begin) &&
          action.strings.size() == 1 && action.variables.empty() && !has_substring(code.text(action.span), "("))
        found.push_back({std::string(code.text(action.strings[0])), type_of(root)});
    }
  }
}

/// Its annotation, else the one text that a helper makes its metadata from, else its name.
std::string composition_key(KclScopes& scopes, KclFields& fields, KclNode config) {
  std::string annotated;
  std::string passed;
  std::string name;
  for (const KclName& metadata : scopes.members_of(config, "metadata")) {
    ast::walk(*metadata.parent().node, [&](const ast::Node& node) {
      const auto* entry = node.try_as<ast::ConfigEntry>();
      const auto* call = node.try_as<ast::CallExpr>();
      if (call != nullptr && call->args.size() == 1 && passed.empty())
        passed = fields.key_of(config.with(call->args[0]));
      const std::vector<KclWord> key =
          entry == nullptr || entry->key == nullptr ? std::vector<KclWord>() : words_of(*entry->key);
      if (key.empty()) return call == nullptr;
      if (key.back().name.text.ends_with(kKeyAnnotationEnding)) annotated = fields.key_of(config.with(entry->value));
      if (key.back().name.text == "name") name = fields.key_of(config.with(entry->value));
      return is_any_of(key.back().name.text, {"metadata", "annotations"});
    });
  }
  return !annotated.empty() ? annotated : !passed.empty() ? passed : name;
}

void add_from_kcl(const analysis::Analysis& analysis, const fs::path& file, const Code& code, const doc::Value& input,
                  std::vector<Composed>& found) {
  const RepairedKcl parsed = parse_around_cursor(code, analysis.kcl_version_for(file.parent_path()));
  KclScopes scopes(analysis, parsed, file.extension() == ".k" ? file : fs::path(),
                   kcl_dependencies(analysis.files(), file, input));
  FieldFinder finder(analysis, file);
  const Compositions none;
  KclFields fields(scopes, finder, none);
  ast::walk(*parsed.module, [&](const ast::Node& node) {
    const KclNode config{scopes.edited(), &node};
    const std::string key = node.is<ast::ConfigExpr>() ? composition_key(scopes, fields, config) : "";
    if (!key.empty()) found.push_back({key, fields.type_of(config)});
    return key.empty();
  });
}

void add_from_step(const analysis::Analysis& analysis, const workspace::Document& composition,
                   const compose::BoundStep& step, const doc::Value& input, std::vector<Composed>& found) {
  const auto add = [&](const fs::path& file, const Code& code) {
    if (step.code.language == &compose::kKcl) add_from_kcl(analysis, file, code, input, found);
    if (step.code.language == &compose::kGoTemplating) add_from_template(code, input, found);
  };
  for (const doc::Value& text : inline_code_of(step, input)) {
    Code code;
    code.append(text.str());
    add(composition.path, code);
  }
  for (const FileId file : step.code.language == nullptr ? std::vector<FileId>() : files_of(analysis.sources(), step))
    add(analysis.sources().path(file), Code(analysis.sources(), file));
}

}  // namespace

bool may_be_same_key(std::string_view composed, std::string_view read) {
  return composed == read || (read.starts_with(kComputedStart) && read.ends_with('-' + std::string(composed)));
}

std::vector<Composed> composed_by(const analysis::Analysis& analysis, const workspace::Document& composition) {
  std::vector<Composed> found;
  for (const doc::Value& step : workspace::pipeline_of(composition.value)) {
    for (const doc::Value& resource : step["input"]["resources"].items())
      found.push_back({resource["name"].str(), resource["base"]});
  }
  const compose::BoundComposition steps =
      workspace::bind_composition(analysis.workspace(), analysis.renderer().binder(), composition);
  for (std::size_t i = 0; i < steps.size(); ++i)
    add_from_step(analysis, composition, steps[i], composition.value["spec"]["pipeline"].at(i)["input"], found);
  std::erase_if(found, [](const Composed& one) { return one.key.empty(); });
  return found;
}

}  // namespace crosscheck::assist
