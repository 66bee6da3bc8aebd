#include "schema/violation.h"

#include <fmt/core.h>

#include <array>

#include "doc/object.h"

namespace crosscheck::schema {

std::string_view rule_id(Fault fault) {
  // In the order of Fault.
  static constexpr std::array<std::string_view, 18> kIds = {
      "schema/unknown-field",    "schema/type",        "schema/required", "schema/enum",      "schema/format",
      "schema/pattern",          "schema/range",       "schema/range",    "schema/duplicate", "schema/combination",
      "schema/metadata",         "schema/scope",       "schema/quantity", "schema/invalid",   "schema/cel",
      "schema/unserved-version", "schema/removed-api", "schema/unchecked"};
  return kIds[static_cast<size_t>(fault)];
}

bool is_refusal(Fault fault) { return fault != Fault::kUnchecked && fault != Fault::kScope; }

report::Finding to_finding(const Violation& violation, const doc::Value& object) {
  report::Finding finding;
  finding.rules = {std::string(rule_id(violation.fault))};
  finding.severity = is_refusal(violation.fault) ? report::Severity::kError : report::Severity::kWarning;
  finding.path = doc::to_string(violation.path);
  finding.message = finding.path.empty() ? "the object " + violation.message
                                         : fmt::format("`{}` {}", finding.path, violation.message);
  finding.fix = violation.fix;
  // The policy rules find these too.
  if (violation.fault == Fault::kType || violation.fault == Fault::kQuantity) finding.concern = "invalid-value";
  finding.sensitive = doc::is_kind(object, "", "Secret");
  finding.object = report::ObjectRef::of(object);
  // A value that a default supplied is not in the object, so this is the nearest thing that the user wrote.
  report::point_at(finding, doc::nearest_at(object, violation.path));
  if (!finding.origin) finding.origin = object.place();
  if (violation.rule_origin) finding.related.push_back({violation.rule_origin, "the schema says so here"});
  return finding;
}

std::string to_server_message(const Violation& violation) {
  const std::string detail =
      violation.server_detail.empty() ? "Invalid value: " + violation.message : violation.server_detail;
  return fmt::format("{}: {}", violation.path.empty() ? "<nil>" : doc::to_string(violation.path), detail);
}

}  // namespace crosscheck::schema
