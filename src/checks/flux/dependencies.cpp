#include "checks/flux/dependencies.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "doc/json.h"
#include "doc/object.h"

namespace crosscheck::checks {
namespace {

const report::Rule kDependencyCycleRule({.id = "deliver/dependency-cycle",
                                         .criterion = report::CriterionId::kDelivery,
                                         .meaning = "Kustomizations or HelmReleases depend on one another in a circle, "
                                                    "or on a parent that waits for them, so each waits for ever.",
                                         .fix = "Remove one `dependsOn` entry."});
const report::Rule kMissingDependencyRule(
    {.id = "deliver/missing-dependency",
     .criterion = report::CriterionId::kDelivery,
     .meaning = "`dependsOn` names a Kustomization or a HelmRelease that the cluster does not get from this "
                "repository, so this one may never start.",
     .fix = "Correct the name, or waive this if another repository defines it."});

const std::string& namespace_wanted(const flux::Unit& user, const doc::Value& dependency) {
  return dependency["namespace"].str().empty() ? user.namespace_name() : dependency["namespace"].str();
}

bool awaits_health_of(const flux::Unit& parent, const flux::Unit& child) {
  const doc::List& checks = parent.spec()["healthChecks"].items();
  return !child.spec()["suspend"].as_bool() &&
         (parent.spec()["wait"].as_bool() || std::any_of(checks.begin(), checks.end(), [&](const doc::Value& check) {
            return check["kind"] == child.object["kind"] && check["name"] == doc::name_of(child.object) &&
                   namespace_wanted(parent, check) == child.namespace_name();
          }));
}

}  // namespace

bool makes_units(const doc::Value& object) {
  if (!doc::is_kind(object, "fluxcd.controlplane.io", "ResourceSet")) return false;
  const std::string text = doc::to_json(object["spec"]["resources"]) + object["spec"]["resourcesTemplate"].str();
  return has_substring(text, "kustomize.toolkit.fluxcd.io/v") || has_substring(text, "helm.toolkit.fluxcd.io/v");
}

bool has_unseen_paths(const flux::Cluster& cluster) {
  return std::any_of(cluster.units.begin(), cluster.units.end(), [](const flux::Unit& unit) {
    return (unit.status != flux::Build::Status::kBuilt && (unit.is_local || !flux::is_release(unit.object))) ||
           std::any_of(unit.objects.begin(), unit.objects.end(), makes_units);
  });
}

Dependencies::Dependencies(const flux::Cluster& cluster) : cluster_(cluster) {
  for (std::size_t i = 0; i < cluster.units.size(); ++i) by_label_[cluster.units[i].label()] = i;
}

std::optional<std::size_t> Dependencies::find(const flux::Unit& user, const doc::Value& dependency) const {
  flux::Unit wanted{.object = user.object, .home = user.home};
  wanted.object.set("metadata",
                    doc::Value::map({{"name", dependency["name"]}, {"namespace", namespace_wanted(user, dependency)}}));
  const auto found = by_label_.find(wanted.label());
  return found == by_label_.end() ? std::nullopt : std::optional(found->second);
}

// A shortest one, with both ends; empty if there is none.
std::vector<std::size_t> Dependencies::way_between(std::size_t start, std::size_t goal, bool through_parents) const {
  std::map<std::size_t, std::size_t> reached_from = {{start, start}};
  std::vector<std::size_t> queue = {start};
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const std::size_t current = queue[next];
    const flux::Unit& unit = cluster_.units[current];
    const auto reach = [&](std::optional<std::size_t> other) {
      if (other && reached_from.try_emplace(*other, current).second) queue.push_back(*other);
    };
    if (through_parents) reach(unit.parent);
    const bool checks_health = unit.spec()["wait"].as_bool() || !unit.spec()["healthChecks"].empty();
    for (std::size_t i = current + 1; !through_parents && checks_health && i < cluster_.units.size(); ++i) {
      if (cluster_.units[i].parent == current && awaits_health_of(unit, cluster_.units[i])) reach(i);
    }
    for (const doc::Value& dependency : unit.spec()["dependsOn"].items()) reach(find(unit, dependency));
  }
  if (!reached_from.contains(goal)) return {};
  std::vector<std::size_t> way = {goal};
  while (way.front() != start) way.insert(way.begin(), reached_from[way.front()]);
  return way;
}

// Another repository may define it, unless all of the cluster is in sight or the name is plainly a slip.
report::Finding Dependencies::report_missing(const flux::Unit& user, const doc::Value& dependency) const {
  const std::string& name = dependency["name"].str();
  const std::string& space = namespace_wanted(user, dependency);
  std::vector<std::string> names;
  std::string fix;
  for (const flux::Unit& other : cluster_.units) {
    if (doc::kind_of(other.object) != doc::kind_of(user.object) || other.home != user.home || &other == &user) continue;
    if (other.namespace_name() == space) names.push_back(doc::name_of(other.object));
    if (doc::name_of(other.object) == name)
      fix = fmt::format("it is in another namespace: add `namespace: {}`", other.namespace_name());
  }
  if (fix.empty()) fix = did_you_mean(name, names);
  const bool is_sure = (cluster_.is_declared || !fix.empty()) && !has_unseen_paths(cluster_);
  return {.rules = {kMissingDependencyRule},
          .severity = is_sure ? report::Severity::kError : report::Severity::kWarning,
          .message = fmt::format("it depends on `{}`, but nothing here gives the cluster such a {} in {}", name,
                                 doc::kind_of(user.object), space),
          .origin = dependency.place(),
          .fix = fix};
}

report::Findings Dependencies::check(std::size_t unit) const {
  const flux::Unit& user = cluster_.units[unit];
  report::Findings findings;
  for (const doc::Value& dependency : user.spec()["dependsOn"].items()) {
    const std::optional<std::size_t> other = find(user, dependency);
    // The bootstrap makes `flux-system`.
    if (!other && dependency["name"] != "flux-system" && !flux::holds_unknown(dependency, cluster_.unknown_variables))
      findings.push_back(report_missing(user, dependency));
    std::string cycle;
    for (const std::size_t step : other ? way_between(*other, unit, false) : std::vector<std::size_t>())
      cycle += " -> " + doc::name_of(cluster_.units[step].object);
    if (cycle.empty()) continue;
    findings.push_back({.rules = {kDependencyCycleRule},
                        .message = fmt::format("`dependsOn` has a cycle, so none of these is ever ready: {}{}",
                                               doc::name_of(user.object), cycle),
                        .origin = dependency.place()});
  }
  return findings;
}

}  // namespace crosscheck::checks
