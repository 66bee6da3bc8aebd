#include "report/finding.h"

#include <algorithm>
#include <iterator>

#include "base/text.h"
#include "doc/object.h"

namespace crosscheck::report {

std::string_view severity_name(Severity severity) {
  constexpr std::string_view kNames[] = {"note", "warning", "error"};
  return kNames[static_cast<std::size_t>(severity)];
}

std::optional<Severity> severity_named(std::string_view name) {
  for (const Severity severity : {Severity::kNote, Severity::kWarning, Severity::kError}) {
    if (severity_name(severity) == name) return severity;
  }
  return std::nullopt;
}

ObjectRef ObjectRef::of(const doc::Value& object) {
  const std::string& name = doc::name_of(object);
  return {doc::api_version_of(object), doc::kind_of(object), doc::namespace_of(object),
          name.empty() ? object["metadata"]["generateName"].str() : name};
}

std::string ObjectRef::label() const { return name.empty() ? kind : kind + '/' + name; }

std::string Finding::message_with_rules() const { return message + " (" + join(rule_names(), ", ") + ")"; }

void point_at(Finding& finding, const doc::Value& value) {
  finding.origin = value.place();
  finding.value_origin = value.origin();
}

void prefer_input_line(Finding& finding, Origin input) {
  finding.input = input;
  if (finding.value_origin.file != input.file || finding.origin.file == input.file) return;
  if (finding.origin)
    finding.related.push_back({finding.origin, "copied into the resource here", Related::Role::kCopy});
  finding.origin = finding.value_origin;
}

Finding finding_from(const Error& error) {
  return {.message = error.what(),
          .origin = error.origin,
          .fix = error.fix,
          .repairs = error.repairs,
          .related = error.related};
}

Finding finding_from(const Error& error, const Rule& rule) {
  Finding finding = finding_from(error);
  finding.rules = {rule};
  return finding;
}

std::vector<std::string> Finding::rule_names() const {
  std::vector<std::string> names;
  names.reserve(rules.size());
  for (const RuleId& id : rules) names.push_back(id.text());
  return names;
}

std::vector<RuleId> rules_named(const std::vector<std::string>& names) { return {names.begin(), names.end()}; }

Findings failures_in(Findings findings) {
  std::erase_if(findings, [](const Finding& finding) { return !is_failure(finding); });
  return findings;
}

bool has_failure(const Findings& findings) { return std::any_of(findings.begin(), findings.end(), is_failure); }

void append(Findings& findings, Findings more) {
  if (findings.capacity() == 0) {
    findings = std::move(more);
  } else {
    findings.insert(findings.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
  }
}

}  // namespace crosscheck::report
