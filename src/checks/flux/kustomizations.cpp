#include "checks/flux/kustomizations.h"

#include <algorithm>

#include "base/parallel.h"
#include "checks/flux/arrivals.h"
#include "checks/flux/built_objects.h"
#include "checks/flux/deliveries.h"
#include "checks/flux/dependencies.h"

namespace crosscheck::checks {
namespace {

// The objects of an entry point are each in scope or not.
std::vector<const doc::Value*> objects_in_scope(const Deliveries& deliveries, const flux::Cluster& cluster,
                                                const flux::Unit& unit, const workspace::Scope& scope) {
  std::vector<const doc::Value*> objects;
  if (unit.is_entry() ? cluster.has_made_up_entry : !deliveries.is_defined_under(cluster, unit, scope.path))
    return objects;
  for (const doc::Value& object : unit.objects) {
    if (!unit.is_entry() || is_under(deliveries.file_of(object), scope.path)) objects.push_back(&object);
  }
  return objects;
}

Outcome outcome_of_unit(const flux::Unit& unit, report::Findings of_its_place) {
  Outcome outcome{report::CriterionId::kDelivery, unit.status != flux::Build::Status::kUnchecked, unit.findings};
  for (const report::Finding& finding : unit.findings) {
    if (flux::is_unchecked(finding)) outcome.unseen.push_back({.origin = finding.origin});
  }
  report::append(outcome.findings, std::move(of_its_place));
  for (report::Finding& finding : outcome.findings) {
    if (!finding.object && !unit.is_entry()) finding.object = report::ObjectRef::of(unit.object);
  }
  return outcome;
}

void check_cluster(const Deliveries& deliveries, const flux::Cluster& cluster, const workspace::Scope& scope,
                   std::vector<UnitWork>& works) {
  const Dependencies dependencies(cluster);
  const Arrivals arrivals(deliveries, cluster, dependencies);
  const std::size_t first = works.size();
  works.resize(first + cluster.units.size());
  parallel_for(cluster.units.size(), [&](std::size_t index) {
    const flux::Unit& unit = cluster.units[index];
    UnitWork& result = works[first + index];
    std::optional<Recording> recording;
    if (Recording::current() != nullptr) result.footprint = recording.emplace().footprint();
    if (unit.footprint) Recording::note(unit.footprint);
    if (deliveries.is_defined_under(cluster, unit, scope.path)) {
      Recording::note(Access::Kind::kRead, deliveries.file_of(unit.object));
      report::Findings findings = dependencies.check(index);
      report::append(findings, arrivals.check(index));
      result.work.outcomes.push_back(outcome_of_unit(unit, std::move(findings)));
    }
    const std::vector<const doc::Value*> objects = objects_in_scope(deliveries, cluster, unit, scope);
    if (unit.is_entry() && !unit.findings.empty() && !objects.empty())
      result.work.outcomes.push_back(outcome_of_unit(unit, {}));
    for (const doc::Value* object : objects) check_built_object(deliveries, cluster, unit, *object, result.work);
  });
}

}  // namespace

bool has_flux(const workspace::Scope& scope) { return !scope.kustomizations.empty() || !scope.delivery_files.empty(); }

std::vector<BuiltXr> built_xrs(const Deliveries& deliveries, const workspace::Scope& scope) {
  std::vector<BuiltXr> xrs;
  for (const flux::Cluster& cluster : deliveries.fleet().clusters) {
    for (const flux::Unit& unit : cluster.units) {
      for (const doc::Value* object : objects_in_scope(deliveries, cluster, unit, scope)) {
        if (!deliveries.is_xr(*object)) continue;
        doc::Value xr = *object;
        // kustomize gives a namespace to every kind that it does not know, and the server drops it.
        if (deliveries.schemas_of(cluster).is_namespaced(xr) == false) xr.edit("metadata").erase("namespace");
        BuiltXr built = deliveries.as_built(cluster, std::move(xr));
        if (std::none_of(xrs.begin(), xrs.end(), [&](const BuiltXr& other) { return other.renders_like(built); }))
          xrs.push_back(std::move(built));
      }
    }
  }
  return xrs;
}

std::vector<UnitWork> check_flux(const Deliveries& deliveries, const workspace::Scope& scope) {
  std::vector<UnitWork> works(1);
  Work& files = works[0].work;
  for (const fs::path& file : scope.delivery_files) {
    const report::Findings& faults = deliveries.delivery_faults().at(file);
    files.add(report::has_failure(faults) ? report::CriterionId::kDelivery : report::CriterionId::kNone, faults);
  }
  for (const report::Finding& finding : deliveries.fleet().left_out) {
    if (is_under(deliveries.analysis().sources().path(finding.origin.file), scope.path))
      files.outcomes.push_back(
          {flux::is_unchecked(finding) ? report::CriterionId::kDelivery : report::CriterionId::kNone,
           !flux::is_unchecked(finding),
           {finding}});
  }
  for (const flux::Cluster& cluster : deliveries.fleet().clusters) check_cluster(deliveries, cluster, scope, works);
  return works;
}

std::vector<workspace::Target> with_built_examples(const workspace::Workspace& workspace,
                                                   std::vector<workspace::Target> targets,
                                                   const std::vector<BuiltXr>& built_xrs) {
  std::erase_if(targets, [&](const workspace::Target& target) {
    return std::any_of(built_xrs.begin(), built_xrs.end(),
                       [&](const BuiltXr& built) { return built.value.origin() == target.example->value.origin(); });
  });
  for (const BuiltXr& built : built_xrs) {
    for (workspace::Target& target : built.targets(workspace)) targets.push_back(std::move(target));
  }
  return targets;
}

}  // namespace crosscheck::checks
