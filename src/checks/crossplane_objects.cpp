#include "checks/crossplane_objects.h"

#include <algorithm>

#include "base/text.h"
#include "checks/inert_definitions.h"
#include "checks/name_clashes.h"
#include "checks/unknown_kinds.h"
#include "doc/object.h"
#include "schema/crossplane/establish.h"
#include "workspace/examples.h"

namespace crosscheck::checks {
namespace {

// Flux, Helm or a script fills it in before the cluster sees it.
bool awaits_substitution(const doc::Value& value) {
  const std::string& text = value.str();
  const bool is_unquoted_action = value.entries().size() == 1 && value.entries()[0].key.starts_with('{');
  return has_substring(text, "${") || has_substring(text, "{{") || has_substring(text, "$(") || is_unquoted_action;
}

bool depends_on_substitution(const schema::Violation& violation, const doc::Value& object) {
  if (violation.fault == schema::Fault::kUnknownField) return violation.path.back().key.starts_with('{');
  const doc::Value& spec = object["spec"];
  const bool is_derived_name = violation.path == doc::Path{"metadata", "name"} &&
                               (awaits_substitution(spec["group"]) || awaits_substitution(spec["names"]["plural"]));
  return is_derived_name || awaits_substitution(doc::nearest_at(object, violation.path));
}

// `crossplane render` connects to such a Function, and never reads its package.
bool is_for_development(const doc::Value& object) {
  return doc::annotations_of(object)["render.crossplane.io/runtime"] == "Development";
}

// Functions and EnvironmentConfigs are also kept as arguments for `crossplane render`, which takes any release's.
bool may_be_only_rendered(const workspace::Workspace& workspace, const workspace::Document& document) {
  const std::string& kind = doc::kind_of(document.value);
  if (kind != "Function" && kind != "EnvironmentConfig") return false;
  const std::vector<std::string> annotations = doc::annotations_of(document.value).keys();
  return workspace::is_sample_path(document.path.lexically_relative(workspace.root)) ||
         std::any_of(annotations.begin(), annotations.end(),
                     [](const std::string& key) { return key.starts_with("render.crossplane.io/"); });
}

schema::ReleaseRange releases_for(const analysis::Analysis& analysis, const workspace::Document& document) {
  schema::ReleaseRange range = analysis.crossplane();
  if (may_be_only_rendered(analysis.workspace(), document)) return {.assumed = range.assumed};
  const schema::Xrd* xrd = analysis.xrd_of(document.value["spec"]["compositeTypeRef"], document.path);
  if (xrd != nullptr && workspace::needs_crossplane_2(xrd->document()) && range.assumed >= schema::kCrossplane2)
    range.oldest = std::max(range.oldest, schema::kCrossplane2);
  return range;
}

}  // namespace

Work check_crossplane_object(const analysis::Analysis& analysis, const workspace::Document& document) {
  const doc::Value& object = document.value;
  Recording::note(Access::Kind::kRead, document.path);
  Work work;
  if (is_for_development(object)) return work;
  schema::Verdict verdict = analysis.catalog().check(object, {.crossplane = releases_for(analysis, document)});
  for (const fs::path& file : analysis.crossplane().evidence) Recording::note(Access::Kind::kRead, file);
  for (std::size_t i = 0; i < verdict.findings.size(); ++i) {
    if (!depends_on_substitution(verdict.violations[i], object)) continue;
    verdict.findings[i].severity = report::Severity::kNote;
    verdict.findings[i].message = "not checked, as it holds a variable: " + verdict.findings[i].message;
  }
  if (verdict.outcome == schema::Outcome::kNoSchema) {
    add_without_schema(analysis, object, std::move(verdict.findings), work);
    return work;
  }
  // A provider config is counted among the objects that may lack a schema.
  if (!schema::is_crossplane_group(doc::group_of(doc::api_version_of(object)))) ++work.with_schema;
  if (schema::Xrd::is_xrd(object))
    report::append(verdict.findings, schema::find_ignored_parts(object, analysis.crossplane().assumed));
  if (verdict.outcome == schema::Outcome::kValid)
    report::append(verdict.findings, find_inert_parts(analysis, document));
  report::append(verdict.findings, find_name_clashes(analysis.workspace(), document));
  work.outcomes.push_back(
      {report::CriterionId::kSchema, verdict.outcome != schema::Outcome::kUnchecked, std::move(verdict.findings)});
  return work;
}

}  // namespace crosscheck::checks
