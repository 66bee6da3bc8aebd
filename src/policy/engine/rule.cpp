#include "policy/engine/rule.h"

#include <algorithm>

namespace crosscheck::policy {
namespace {

Rule built_in_rule(Tool tool, std::string_view name, Default state, Target target, Check check, std::string_view note) {
  Rule rule = make_rule(tool, name);
  rule.on_by_default = state == kOn;
  rule.target = target;
  rule.check = std::move(check);
  rule.note = note;
  return rule;
}

template <typename Items, typename Predicate>
const typename Items::value_type* find_in(const Items& items, Predicate predicate) {
  const auto found = std::find_if(items.begin(), items.end(), predicate);
  return found == items.end() ? nullptr : &*found;
}

}  // namespace

Kinds Rule::kinds() const {
  if (target.kinds != 0) return target.kinds;
  if (tool == Tool::kDatree) return kAnyKind;
  return tool == Tool::kKubeLinter ? kDeploymentLike : kWorkload;
}

Rule Rule::as_template(std::string_view name) && {
  template_name = name;
  return std::move(*this);
}

Rule make_rule(Tool tool, std::string_view name) {
  return {.id = std::string(tool_name(tool)).append("/").append(name), .tool = tool, .on_by_default = true};
}

Rule polaris(std::string_view name, report::Severity severity, Target target, Check check, std::string_view note) {
  Rule rule = built_in_rule(Tool::kPolaris, name, kOn, target, std::move(check), note);
  rule.severity = severity;
  return rule;
}

Rule datree(std::string_view name, Default state, Target target, Check check, std::string_view note) {
  return built_in_rule(Tool::kDatree, name, state, target, std::move(check), note);
}

Rule kube_linter(std::string_view name, Default state, Target target, Check check, std::string_view note) {
  return built_in_rule(Tool::kKubeLinter, name, state, target, std::move(check), note).as_template(name);
}

Rule kube_linter_from(std::string_view name, Default state, std::string_view template_name, std::string_view parameters,
                      Kinds kinds) {
  Rule rule = built_in_rule(Tool::kKubeLinter, name, state, objects(kinds), nullptr, {}).as_template(template_name);
  rule.parameters = parameters;
  return rule;
}

void RuleTable::add_template(std::string_view name, Target target, std::function<Check(Parameters&)> make) {
  templates_.push_back({name, target, std::move(make)});
}

void RuleTable::add(Concern concern, std::vector<Rule> rules) {
  const Concern& kept = concerns_.emplace_back(std::move(concern));
  topics_.back().concerns.push_back(&kept);
  for (Rule& given : rules) {
    const Kinds narrowed = given.target.kinds;
    Rule& rule = rules_.emplace_back(std::move(given));
    rule.concern = &kept;
    if (rule.tool != Tool::kKubeLinter) continue;
    if (rule.check) {
      if (rule.template_name.empty()) continue;
      add_template(rule.template_name, rule.target, [check = rule.check](Parameters&) { return check; });
    } else {
      rule.target = find_template(rule.template_name)->target;
      if (narrowed != 0) rule.target.kinds = narrowed;
    }
  }
}

const Concern* RuleTable::find_concern(std::string_view key) const {
  return find_in(concerns_, [&](const Concern& concern) { return concern.key == key; });
}

const Template* RuleTable::find_template(std::string_view name) const {
  return find_in(templates_, [&](const Template& candidate) { return candidate.name == name; });
}

Check instantiate(const Template& source, Parameters parameters) {
  Check check = source.make(parameters);
  parameters.expect_no_others();
  return check;
}

}  // namespace crosscheck::policy
