#include "schema/violation.h"

#include <fmt/core.h>

#include "doc/object.h"
#include "doc/rename.h"

namespace crosscheck::schema {
namespace {

const report::Rule kCelRule({.id = "schema/cel",
                             .criterion = report::CriterionId::kSchema,
                             .meaning = "The value breaks a rule in the schema's `x-kubernetes-validations`.",
                             .fix = "Change the value as the rule's message says."});
const report::Rule kClusterSettingRule(
    {.id = "schema/cluster-setting",
     .criterion = report::CriterionId::kSchema,
     .meaning = "An API server with the default flags refuses the value, though one can be set up to take it.",
     .fix = "Change the value, or waive this if your clusters have the setting that the message names."});
const report::Rule kCombinationRule({.id = "schema/combination",
                                     .criterion = report::CriterionId::kSchema,
                                     .meaning = "The value does not fit the schema's `anyOf`, `oneOf` or `not`.",
                                     .fix = "Set the combination of fields that the schema asks for."});
const report::Rule kDuplicateRule({.id = "schema/duplicate",
                                   .criterion = report::CriterionId::kSchema,
                                   .meaning = "A list that must be a set, or have unique keys, repeats an item.",
                                   .fix = "Remove the repeat."});
const report::Rule kEnumRule({.id = "schema/enum",
                              .criterion = report::CriterionId::kSchema,
                              .meaning = "The value is not one of those that the schema lists.",
                              .fix = "Use one of them."});
const report::Rule kFormatRule(
    {.id = "schema/format",
     .criterion = report::CriterionId::kSchema,
     .meaning = "A string does not have the format that the schema names, such as `date-time`.",
     .fix = "Write it in that format."});
const report::Rule kInvalidRule(
    {.id = "schema/invalid",
     .criterion = report::CriterionId::kSchema,
     .meaning = "The object breaks a rule that the API server has for this built-in kind beyond its schema.",
     .fix = "Change the value as the message says."});
const report::Rule kMetadataRule(
    {.id = "schema/metadata",
     .criterion = report::CriterionId::kSchema,
     .meaning = "A name, namespace, label or annotation is not one that Kubernetes accepts.",
     .fix = "Change it as the message says."});
const report::Rule kPatternRule({.id = "schema/pattern",
                                 .criterion = report::CriterionId::kSchema,
                                 .meaning = "A string does not match the schema's pattern.",
                                 .fix = "Change the string."});
const report::Rule kQuantityRule({.id = "schema/quantity",
                                  .criterion = report::CriterionId::kSchema,
                                  .meaning = "The value is not a Kubernetes quantity.",
                                  .fix = "Write a number with a unit such as `m`, `Mi`, `Gi`, `M` or `G`."});
const report::Rule kRangeRule({.id = "schema/range",
                               .criterion = report::CriterionId::kSchema,
                               .meaning = "A number, a length or a count is outside the schema's bounds.",
                               .fix = "Bring it within them."});
const report::Rule kRemovedApiRule({.id = "schema/removed-api",
                                    .criterion = report::CriterionId::kSchema,
                                    .meaning = "The Kubernetes version in use no longer serves this API version.",
                                    .fix = "Move to the version that the message names."});
const report::Rule kRequiredRule({.id = "schema/required",
                                  .criterion = report::CriterionId::kSchema,
                                  .meaning = "A field that the schema requires is missing.",
                                  .fix = "Add it."});
const report::Rule kTypeRule({.id = "schema/type",
                              .criterion = report::CriterionId::kSchema,
                              .meaning = "The value has another type than the schema gives the field.",
                              .fix = "Correct it; often that means adding or removing quotes."});
const report::Rule kUncheckedRule(
    {.id = "schema/unchecked",
     .criterion = report::CriterionId::kSchema,
     .meaning = "A rule or a schema could not be evaluated, so the object is not known to be valid.",
     .fix = "Check it against a cluster, or accept it with `--allow-unchecked`."});
const report::Rule kUnservedVersionRule(
    {.id = "schema/unserved-version",
     .criterion = report::CriterionId::kSchema,
     .meaning = "The kind does not exist in this group, or is not served at this version.",
     .fix = "Use a kind and a version that the cluster serves."});

const report::Rule& rule_of(Fault fault) {
  switch (fault) {
    case Fault::kUnknownField:
      return kUnknownFieldRule;
    case Fault::kType:
      return kTypeRule;
    case Fault::kRequired:
      return kRequiredRule;
    case Fault::kEnum:
      return kEnumRule;
    case Fault::kFormat:
      return kFormatRule;
    case Fault::kPattern:
      return kPatternRule;
    case Fault::kRange:
      return kRangeRule;
    case Fault::kTooLarge:
      return kRangeRule;
    case Fault::kDuplicate:
      return kDuplicateRule;
    case Fault::kCombination:
      return kCombinationRule;
    case Fault::kMetadata:
      return kMetadataRule;
    case Fault::kScope:
      return kScopeRule;
    case Fault::kQuantity:
      return kQuantityRule;
    case Fault::kInvalid:
      return kInvalidRule;
    case Fault::kClusterSetting:
      return kClusterSettingRule;
    case Fault::kCel:
      return kCelRule;
    case Fault::kUnservedVersion:
      return kUnservedVersionRule;
    case Fault::kRemovedApi:
      return kRemovedApiRule;
    case Fault::kUnchecked:
      break;
  }
  return kUncheckedRule;
}

std::vector<Repair> repairs_of(const Violation& violation, const doc::Value& object) {
  const std::string_view meant = doc::name_offered_by(violation.fix);
  const doc::Value* value = meant.empty() || violation.path.empty() ? nullptr : doc::find_at(object, violation.path);
  if (value == nullptr) return {};
  if (violation.fault != Fault::kUnknownField) return doc::renamings(value->origin(), value->str(), meant);
  if (doc::nearest_at(object, {violation.path.begin(), violation.path.end() - 1}).has(meant)) return {};
  return doc::renamings(value->slot(), violation.path.back().key, meant);
}

}  // namespace

bool is_refusal(const Violation& violation) {
  const Fault fault = violation.fault;
  return !violation.conditional && fault != Fault::kUnchecked && fault != Fault::kScope &&
         fault != Fault::kClusterSetting;
}

report::Finding to_finding(const Violation& violation, const doc::Value& object) {
  report::Finding finding;
  finding.rules = {rule_of(violation.fault)};
  finding.severity = is_refusal(violation) ? report::Severity::kError : report::Severity::kWarning;
  finding.path = doc::to_string(violation.path);
  finding.message = finding.path.empty() ? "the object " + violation.message
                                         : fmt::format("`{}` {}", finding.path, violation.message);
  finding.fix = violation.fix;
  finding.conversion = violation.conversion;
  finding.repairs = repairs_of(violation, object);
  // The policy rules find these too.
  if (violation.fault == Fault::kType || violation.fault == Fault::kQuantity) finding.concern = "invalid-value";
  finding.sensitive = doc::is_kind(object, "", "Secret");
  finding.object = report::ObjectRef::of(object);
  // A value that a default supplied is not in the object, so this is the nearest thing that the user wrote.
  report::point_at(finding, doc::nearest_at(object, violation.path));
  // The name or the copying is at fault, wherever the value came from.
  if (violation.fault == Fault::kUnknownField || violation.lacks_encoding) finding.value_origin = {};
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
