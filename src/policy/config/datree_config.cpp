#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "doc/expect.h"
#include "doc/json.h"
#include "policy/config/languages.h"
#include "policy/config/readers.h"

namespace crosscheck::policy {
namespace {

schema::KeywordCheck compile_cel_definition(const doc::Value& argument) {
  if (argument.items().empty()) throw Error("`CELDefinition` must be a list of expressions", argument.place());
  std::vector<cel::Program> programs;
  for (const doc::Value& item : argument.items()) {
    programs.push_back(compile_expression(doc::required_string(item, "a CEL definition", "expression"), {"object"},
                                          item["expression"].place()));
  }
  return [programs, argument](const doc::Value& value) -> std::optional<std::string> {
    for (std::size_t i = 0; i < programs.size(); ++i) {
      const cel::Result result = programs[i].evaluate({cel::from_document(value)}, kMaxCustomCheckCost);
      if (result.outcome == cel::Outcome::kError) return "makes the expression fail: " + result.message;
      if (result.outcome != cel::Outcome::kValue) throw Error(result.message);
      if (!result.value.is_true())
        return fmt::format("does not satisfy `{}`", trim(argument.at(i)["expression"].str()));
    }
    return std::nullopt;
  };
}

doc::Value read_datree_schema(const doc::Value& definition) {
  const doc::Value& text = definition["jsonSchema"];
  if (definition["schema"].is_null() == text.is_null()) {
    throw Error("a custom rule needs exactly one of `schema` and `jsonSchema`", definition.place());
  }
  if (text.is_null()) return doc::expect_kind(definition["schema"], "`schema`", doc::Kind::kMap);
  std::optional<doc::Value> parsed = doc::try_parse_json(text.str());
  if (!parsed) throw Error("`jsonSchema` is not JSON", text.place());
  return *parsed;
}

Rule read_datree_rule(const doc::Value& definition, RuleSet& rule_set) {
  const std::string& name = doc::required_string(definition, "a custom rule", "identifier");
  if (find_rule(rule_set, Tool::kDatree, name) != nullptr) {
    throw Error(fmt::format("there is already a rule `{}`", name), definition["identifier"].place());
  }
  Rule rule = make_rule(Tool::kDatree, name);
  rule.preface = doc::optional_string(definition, "defaultMessageOnFailure");
  std::vector<schema::Keyword> keywords = quantity_keywords(!rule_set.quirks);
  keywords.push_back({"CELDefinition", compile_cel_definition});
  keywords.push_back({"regoDefinition", [&](const doc::Value& argument) -> schema::KeywordCheck {
                        rule.refusal = Error(
                            fmt::format("the rule `{}` is written in Rego, which crosscheck does not run", name),
                            argument.place() ? argument.place() : definition.place(),
                            fmt::format("rewrite it as a `CELDefinition`, or leave it out with `--skip {}`", rule.id));
                        return [](const doc::Value&) { return "is written in Rego"; };
                      }});
  try {
    rule.check = [schema = schema::JsonSchema(read_datree_schema(definition), {.keywords = keywords})](
                     Context& c, const Node& root) {
      try {
        c.fail_each(root, schema.validate(root.value()));
      } catch (const Error& error) {
        c.fail(root, "could not be checked: {}", error.what()).as(kUncheckedConcern);
      }
    };
  } catch (const Error& error) {
    throw Error(error.what(), error.origin ? error.origin : definition.place(), error.fix);
  }
  return rule;
}

const doc::Value& choose_policy(const ConfigFile& file, std::string_view name) {
  const doc::List& policies = doc::expect_kind(file.root["policies"], "`policies`", doc::Kind::kList).items();
  const auto is_default = [](const doc::Value& policy) { return doc::optional_bool(policy, "isDefault", false); };
  if (std::count_if(policies.begin(), policies.end(), is_default) != 1) {
    throw Error("exactly one policy must have `isDefault: true`",
                file.root.has("policies") ? file.root["policies"].place() : file.root.origin());
  }
  std::vector<std::string> names;
  for (const doc::Value& policy : policies) {
    names.push_back(doc::required_string(policy, "a policy", "name"));
    if (name.empty() ? is_default(policy) : names.back() == name) return policy;
  }
  throw Error(fmt::format("{} has no policy `{}`", display_path(file.path), name), {}, "it has: " + join(names, ", "));
}

}  // namespace

void apply_datree_config(const ConfigFile& file, std::string_view policy_name, RuleSet& rule_set) {
  if (file.root["apiVersion"].str() != "v1") {
    throw Error(fmt::format("{} is not a Datree policy file", display_path(file.path)), file.root.origin(),
                "it must have `apiVersion: v1` and `policies`");
  }
  for (const doc::Value& definition :
       doc::expect_kind(file.root["customRules"], "`customRules`", doc::Kind::kList).items()) {
    rule_set.rules.push_back(read_datree_rule(definition, rule_set));
  }
  for (Rule& rule : rule_set.rules) rule.on_by_default = rule.on_by_default && rule.tool != Tool::kDatree;
  const doc::Value& policy = choose_policy(file, policy_name);
  for (const doc::Value& entry : doc::expect_kind(policy["rules"], "`rules`", doc::Kind::kList).items()) {
    const std::string& name = doc::required_string(entry, "a policy's rule", "identifier");
    Rule* rule = find_rule(rule_set, Tool::kDatree, name);
    if (rule == nullptr) {
      report_unknown_rule(rule_set, file, Tool::kDatree, name, entry["identifier"].place());
      continue;
    }
    if (rule->on_by_default) throw Error(fmt::format("the policy lists `{}` twice", name), entry["identifier"].place());
    rule->on_by_default = true;
    if (std::string message = doc::optional_string(entry, "messageOnFailure"); !message.empty()) {
      rule->preface = std::move(message);
    }
  }
}

}  // namespace crosscheck::policy
