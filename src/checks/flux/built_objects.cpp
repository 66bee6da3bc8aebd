#include "checks/flux/built_objects.h"

#include <fmt/core.h>

#include <algorithm>

#include "checks/flux/dependencies.h"
#include "checks/unknown_kinds.h"
#include "delivery/delivery.h"
#include "doc/object.h"
#include "doc/path.h"
#include "schema/definition.h"
#include "schema/manifest.h"

namespace crosscheck::checks {
namespace {

const report::Rule kNoNamespaceRule(
    {.id = "deliver/no-namespace",
     .criterion = report::CriterionId::kSchema,
     .meaning =
         "An object of a namespaced kind has no namespace. Flux does not fall back on `default`, so the apply fails.",
     .fix = "Give it one, or set `namespace` in a kustomization or `targetNamespace` in the Kustomization."});

bool is_never_applied(const doc::Value& object) {
  return flux::is_marked(object, "reconcile", "disabled") || flux::is_marked(object, "ssa", "Ignore");
}

// Crossplane's own objects are checked as they are written.
bool is_checked_as_written(const workspace::Workspace& workspace, const doc::Value& object) {
  return std::any_of(workspace.crossplane_objects.begin(), workspace.crossplane_objects.end(),
                     [&](const workspace::Document& written) {
                       return written.value.origin() == object.origin() && written.value == object;
                     });
}

class BuiltObjectChecker {
 public:
  BuiltObjectChecker(const Deliveries& deliveries, const flux::Cluster& cluster, const flux::Unit& unit, Work& work)
      : analysis_(deliveries.analysis()), schemas_(deliveries.schemas_of(cluster)), unit_(unit), work_(work) {}

  void check_namespace(const doc::Value& object) {
    // Whoever applies the entry point may supply one.
    if (unit_.is_entry() || !doc::namespace_of(object).empty() || !unit_.default_namespace.empty() ||
        !schemas_.is_namespaced(object).value_or(false))
      return;
    work_.add(report::CriterionId::kSchema,
              {{.rules = {kNoNamespaceRule},
                .message = fmt::format("it has no namespace, and {} gives it none", unit_.label()),
                .origin = object["metadata"].place(),
                .fix = "add `namespace`, or `targetNamespace` to the Kustomization",
                .object = report::ObjectRef::of(object)}});
  }

  void check_schema(doc::Value object, const doc::Value* wrapper = nullptr) {
    if (const std::optional<doc::Value> manifest = schema::manifest_in(object)) check_schema(*manifest, &object);
    object.erase("status");
    const schema::Verdict verdict = schemas_.catalog_for(object).check(object, {.wrapper = wrapper});
    report::Findings findings;
    if (flux::is_kustomization(object) && is_known_text(object["spec"]["interval"]))
      findings = deliver::check_interval(object["spec"]["interval"].str(), object["spec"]["interval"].place());
    const bool has_bad_interval = report::has_failure(findings);
    bool is_checked = true;
    for (std::size_t i = 0; i < verdict.findings.size(); ++i) {
      const schema::Violation& violation = verdict.violations[i];
      if (is_excused(violation, object) || (has_bad_interval && verdict.findings[i].path == "spec.interval")) continue;
      is_checked &= violation.fault != schema::Fault::kUnchecked;
      findings.push_back(as_applied(verdict.findings[i], violation, object));
    }
    if (verdict.outcome == schema::Outcome::kNoSchema)
      return add_without_schema(analysis_, object, std::move(findings), work_);
    ++work_.with_schema;
    work_.outcomes.push_back({report::CriterionId::kSchema, is_checked, std::move(findings)});
  }

 private:
  bool is_known_text(const doc::Value& value) const {
    return value.is_string() && !flux::holds_unknown(value, unit_.unknown_variables);
  }

  bool is_excused(const schema::Violation& violation, const doc::Value& object) const {
    // The server drops a namespace that a kind cannot have.
    if (violation.fault == schema::Fault::kScope) return true;
    const bool is_about_keys =
        violation.fault == schema::Fault::kUnknownField || violation.fault == schema::Fault::kRequired;
    return flux::holds_unknown(doc::to_string(violation.path), unit_.unknown_variables) ||
           (!is_about_keys && flux::holds_unknown(doc::nearest_at(object, violation.path), unit_.unknown_variables));
  }

  report::Finding as_applied(report::Finding finding, const schema::Violation& violation,
                             const doc::Value& object) const {
    for (std::string* text : {&finding.message, &finding.fix}) *text = unit_.without_secrets(*text);
    if (unit_.is_tentative || (unit_.has_placeholders && may_come_from_placeholder(violation, object)))
      finding.severity = std::min(finding.severity, report::Severity::kWarning);
    if (violation.fault == schema::Fault::kUnknownField && drops_unknown_fields(object)) {
      finding.severity = std::min(finding.severity, report::Severity::kWarning);
      finding.message += ", so Flux drops it";
    }
    if (flux::is_release(unit_.object))
      finding.related.push_back({unit_.object.place(), "rendered by " + unit_.label()});
    return finding;
  }

  bool may_come_from_placeholder(const schema::Violation& violation, const doc::Value& object) const {
    const Origin origin = doc::nearest_at(object, violation.path).origin();
    bool is_written = violation.fault == schema::Fault::kUnknownField;
    doc::for_each_value(unit_.spec()["values"], [&](const doc::Path&, const doc::Value& value) {
      is_written |= value.empty() && origin && value.origin() == origin;
    });
    return !is_written;
  }

  // kustomize-controller passes Kubernetes' own kinds through their Go types.
  bool drops_unknown_fields(const doc::Value& object) const {
    const schema::Definition* definition =
        analysis_.catalog().definition_of(doc::api_version_of(object), doc::kind_of(object));
    return !flux::is_release(unit_.object) && definition != nullptr &&
           definition->dialect != schema::Dialect::kCustomResource;
  }

  const analysis::Analysis& analysis_;
  const ClusterSchemas& schemas_;
  const flux::Unit& unit_;
  Work& work_;
};

}  // namespace

void check_built_object(const Deliveries& deliveries, const flux::Cluster& cluster, const flux::Unit& unit,
                        const doc::Value& object, Work& work) {
  if (!flux::is_release(unit.object) && is_never_applied(object)) return;
  BuiltObjectChecker checker(deliveries, cluster, unit, work);
  checker.check_namespace(object);
  if (!deliveries.is_xr(object) && !is_checked_as_written(deliveries.analysis().workspace(), object))
    checker.check_schema(object);
  if (!makes_units(object)) return;
  work.add_unchecked(report::CriterionId::kDelivery,
                     {{.rules = {flux::kUncheckedPathRule},
                       .severity = report::Severity::kWarning,
                       .message = "not built: the Kustomizations or HelmReleases that the Flux operator makes from it",
                       .origin = object["kind"].place(),
                       .fix = "accept this file under `unchecked` in crosscheck.yaml",
                       .object = report::ObjectRef::of(object)}});
}

}  // namespace crosscheck::checks
