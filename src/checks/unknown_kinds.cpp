#include "checks/unknown_kinds.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "doc/object.h"
#include "doc/rename.h"
#include "schema/builtin/table.h"
#include "workspace/near_misses.h"

namespace crosscheck::checks {
namespace {

const report::Rule kDoubtfulKindRule(
    {.id = "schema/unknown-kind",
     .criterion = report::CriterionId::kSchema,
     .meaning = "The CRDs at hand have this group but not this kind, or this kind in a group that is nearly the same.",
     .fix = "Correct the `apiVersion` or the `kind`, or add the CRD."});
const report::Rule kMisspeltRuleKindRule({.id = "schema/unknown-rule-kind",
                                          .criterion = report::CriterionId::kNone,
                                          .meaning = "A custom rule's `kinds` misspells a kind, so it matches nothing.",
                                          .fix = "Correct the kind, whose case matters."});

// A warning if the CRDs at hand have its group without its kind, or its kind in a group that is nearly the same.
report::Findings doubt_type_of(const analysis::Analysis& analysis, const doc::Value& object) {
  const std::string_view group = doc::group_of(doc::api_version_of(object));
  const std::string& kind = doc::kind_of(object);
  std::vector<std::string> kinds_of_group;
  std::string meant_group;
  for (const auto& [known_group, known_kind] : analysis.catalog().custom_kinds()) {
    if (known_group == group) kinds_of_group.push_back(known_kind);
    if (known_kind == kind && workspace::is_misspelt_group(group, known_group)) meant_group = known_group;
  }
  report::Finding finding{
      .rules = {kDoubtfulKindRule}, .severity = report::Severity::kWarning, .object = report::ObjectRef::of(object)};
  if (!kinds_of_group.empty()) {
    constexpr std::size_t kKindsNamed = 6;
    finding.message = fmt::format("{} has no kind {} among the CRDs and XRDs at hand", group, kind);
    finding.fix = did_you_mean(kind, kinds_of_group);
    finding.repairs = doc::renamings(object["kind"].origin(), kind, doc::name_offered_by(finding.fix));
    if (finding.fix.empty() && kinds_of_group.size() <= kKindsNamed)
      finding.fix = fmt::format("it has {}; if the cluster has {} too, add its CRD", join(kinds_of_group, ", "), kind);
    report::point_at(finding, object["kind"]);
  } else if (!meant_group.empty()) {
    finding.message = fmt::format("no CRD or XRD at hand has the group {}", group);
    finding.fix = fmt::format("did you mean `{}`?", meant_group);
    finding.repairs = doc::group_renamings(object["apiVersion"], meant_group);
    report::point_at(finding, object["apiVersion"]);
  } else {
    return {};
  }
  return {finding};
}

schema::SchemaGap gap_of(const analysis::Analysis& analysis, const doc::Value& object) {
  const std::string_view group = doc::group_of(doc::api_version_of(object));
  if (analysis.workspace().index.compositions_of(group, doc::kind_of(object)).empty())
    return analysis.catalog().gap_for(doc::api_version_of(object), doc::kind_of(object));
  return {std::string(group), "the repository has a composition for it, but no XRD",
          "add the XRD, or name its folder under `schemas` in crosscheck.yaml"};
}

}  // namespace

void add_without_schema(const analysis::Analysis& analysis, const doc::Value& object, report::Findings findings,
                        Work& work) {
  work.without_schema.emplace_back(doc::api_version_of(object), doc::kind_of(object));
  report::append(findings, doubt_type_of(analysis, object));
  if (analysis.options().error_on_missing_schemas) {
    findings.push_back(schema::missing_schema_finding(object, report::Severity::kError));
  } else {
    const schema::SchemaGap gap = gap_of(analysis, object);
    findings.push_back({.rules = {schema::kMissingSchemaRule},
                        .severity = report::Severity::kWarning,
                        .message = fmt::format("no schema for {}: {}", gap.source, gap.cause),
                        .origin = object["apiVersion"].place() ? object["apiVersion"].place() : object.place(),
                        .fix = gap.remedy,
                        .object = report::ObjectRef::of(object)});
  }
  const Unseen unseen{.kind = fmt::format("{}/{}", doc::group_of(doc::api_version_of(object)), doc::kind_of(object)),
                      .origin = findings.back().origin};
  work.add_unchecked(report::CriterionId::kSchema, std::move(findings));
  work.outcomes.back().unseen = {unseen};
}

report::Findings find_misspelt_rule_kinds(const analysis::Analysis& analysis) {
  const doc::Value& rules = analysis.workspace().config.rules;
  if (rules.empty()) return {};
  std::vector<std::string> known;
  for (const std::string_view key : schema::table_keys("kind:")) known.emplace_back(key.substr(key.find(':') + 1));
  for (const auto& [group, kind] : analysis.catalog().custom_kinds()) known.push_back(kind);
  report::Findings findings;
  for (const doc::Value& rule : rules.items()) {
    for (const doc::Value& written : rule["kinds"].items()) {
      const std::string_view kind = doc::version_of(written.str());
      const auto meant = std::find_if(known.begin(), known.end(), [&](const std::string& name) {
        return equal_ignoring_case(kind, name) || workspace::is_one_slip_from(kind, name);
      });
      if (meant == known.end() || std::find(known.begin(), known.end(), kind) != known.end()) continue;
      findings.push_back(
          {.rules = {kMisspeltRuleKindRule},
           .severity = report::Severity::kWarning,
           .message = fmt::format("the rule `{}` is for {}, which is no known kind", rule["id"].str(), kind),
           .origin = written.place(),
           .fix = fmt::format("did you mean `{}`?", *meant)});
    }
  }
  return findings;
}

}  // namespace crosscheck::checks
