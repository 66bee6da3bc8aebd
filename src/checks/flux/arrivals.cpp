#include "checks/flux/arrivals.h"

#include <fmt/core.h>

#include <algorithm>

#include "doc/object.h"
#include "schema/definition.h"
#include "workspace/binding.h"

namespace crosscheck::checks {
namespace {

const report::Rule kTwoOwnersRule({.id = "deliver/two-owners",
                                   .criterion = report::CriterionId::kDelivery,
                                   .meaning = "Two Kustomizations or HelmReleases apply one object. Each undoes the "
                                              "other's changes, and either may prune it.",
                                   .fix = "Keep it in one of them."});
const report::Rule kLateDefinitionRule(
    {.id = "deliver/late-definition",
     .criterion = report::CriterionId::kDelivery,
     .meaning = "An object's CRD or XRD is applied only once the object has been, so a new cluster gets neither.",
     .fix = "Move the object to a Kustomization that depends on the one which brings the definition."});
const report::Rule kUndeliveredRule(
    {.id = "deliver/undelivered-definition",
     .criterion = report::CriterionId::kDelivery,
     .meaning =
         "The repository has an object's CRD, XRD or Composition, but nothing brings that to the object's cluster.",
     .fix = "Add it to a path that the cluster builds."});

report::Finding arrival_warning(const report::Rule& rule, const doc::Value& object, std::string message) {
  return {.rules = {rule},
          .severity = report::Severity::kWarning,
          .message = std::move(message),
          .origin = object["kind"].place(),
          .object = report::ObjectRef::of(object)};
}

}  // namespace

Arrivals::Arrivals(const Deliveries& deliveries, const flux::Cluster& cluster, const Dependencies& dependencies)
    : deliveries_(deliveries),
      cluster_(cluster),
      dependencies_(dependencies),
      has_unseen_paths_(has_unseen_paths(cluster)) {
  for (std::size_t i = 0; i < cluster.units.size(); ++i) {
    has_unseen_charts_ |= cluster.units[i].status != flux::Build::Status::kBuilt;
    for (const doc::Value& object : cluster.units[i].objects) add(i, object);
  }
}

void Arrivals::add(std::size_t unit, const doc::Value& object) {
  const ObjectId id = deliveries_.schemas_of(cluster_).id_of(cluster_.units[unit], object);
  const doc::Value& spec = object["spec"];
  if (unit != 0) owners_.try_emplace(id, Arrival{unit, &object});
  if (id.group == "pkg.crossplane.io") packages_.insert(id.kind);
  if (schema::is_crd(object) || schema::Xrd::is_xrd(object)) {
    for (const char* names : {"names", "claimNames"})
      definitions_[{id.destination, spec["group"].str(), spec[names]["kind"].str()}].push_back({unit, &object});
  } else if (doc::is_kind(object, "apiextensions.crossplane.io", "Composition")) {
    const doc::Value& type = spec["compositeTypeRef"];
    compositions_[{id.destination, std::string(doc::group_of(doc::api_version_of(type))), doc::kind_of(type)}].insert(
        id.name);
  }
}

void Arrivals::check_owner(std::size_t unit, const doc::Value& object, report::Findings& findings) const {
  const Arrival& first = owners_.at(deliveries_.schemas_of(cluster_).id_of(cluster_.units[unit], object));
  // Helm leaves a CRD alone that is already there.
  if (first.unit == unit || (schema::is_crd(object) && (flux::is_release(cluster_.units[unit].object) ||
                                                        flux::is_release(cluster_.units[first.unit].object))))
    return;
  report::Finding& finding = findings.emplace_back(arrival_warning(
      kTwoOwnersRule, object,
      fmt::format("both {} and {} apply it", cluster_.units[first.unit].label(), cluster_.units[unit].label())));
  finding.related = {{cluster_.units[first.unit].object.place(), "one owner"},
                     {cluster_.units[unit].object.place(), "the other"}};
}

void Arrivals::check_definition(std::size_t unit, const doc::Value& object, const Kind& kind,
                                report::Findings& findings) const {
  const bool is_xr = deliveries_.is_xr(object);
  const char* const word = is_xr ? "XRD" : "CRD";
  const auto found = definitions_.find(kind);
  if (found == definitions_.end()) {
    const auto& own = deliveries_.analysis().catalog().custom_kinds();
    const bool may_come = is_xr ? packages_.contains("Configuration") : has_unseen_charts_ || !packages_.empty();
    if (has_unseen_paths_ || may_come || std::count(own.begin(), own.end(), std::pair(kind[1], kind[2])) == 0) return;
    findings.push_back(arrival_warning(
        kUndeliveredRule, object,
        fmt::format("the repository has the {} of {}, but nothing brings it to this cluster", word, kind[2])));
    return;
  }
  // Flux applies CRDs first, but Crossplane makes the CRD of an XRD only afterwards.
  const auto is_late = [&](const Arrival& arrival) {
    return arrival.unit == unit ? !schema::is_crd(*arrival.object) : dependencies_.waits_for(arrival.unit, unit);
  };
  if (!std::all_of(found->second.begin(), found->second.end(), is_late)) return;
  const Arrival& arrival = found->second[0];
  report::Finding& finding = findings.emplace_back(arrival_warning(
      kLateDefinitionRule, object,
      fmt::format("the {} of {} comes {}, so a new cluster gets neither", word, kind[2],
                  arrival.unit == unit
                      ? "in the same apply"
                      : fmt::format("with {}, which waits for this", cluster_.units[arrival.unit].label()))));
  finding.related = {{arrival.object->place(), "its definition"}};
}

void Arrivals::check_composition(const doc::Value& xr, const Kind& kind, report::Findings& findings) const {
  if (has_unseen_paths_ || packages_.contains("Configuration")) return;
  const workspace::CompositionChoice choice =
      workspace::choose_compositions(deliveries_.analysis().workspace(), {xr, deliveries_.file_of(xr)});
  if (choice.compositions.empty()) return;
  const doc::Value& chosen = choice.compositions[0]->value;
  const auto delivered = compositions_.find({kind[0], kind[1], doc::kind_of(chosen["spec"]["compositeTypeRef"])});
  // Where the XR names none, nearness chose it, which a cluster knows nothing of.
  const bool is_named = xr["spec"].has("compositionRef") || xr["spec"]["crossplane"].has("compositionRef");
  if (delivered != compositions_.end() && (!is_named || delivered->second.contains(doc::name_of(chosen)))) return;
  report::Finding& finding = findings.emplace_back(arrival_warning(
      kUndeliveredRule, xr, fmt::format("nothing brings its Composition `{}` to this cluster", doc::name_of(chosen))));
  finding.related = {{chosen.place(), "the Composition"}};
}

report::Findings Arrivals::check(std::size_t unit) const {
  report::Findings findings;
  std::set<Kind> seen;
  for (const doc::Value& object : cluster_.units[unit].objects) {
    check_owner(unit, object, findings);
    const Kind kind = {cluster_.units[unit].destination, std::string(doc::group_of(doc::api_version_of(object))),
                       doc::kind_of(object)};
    // Flux is there before anything that it applies, and a chart's hooks run after the rest.
    if (kind[1].ends_with(".fluxcd.io") || kind[1] == "fluxcd.controlplane.io" ||
        doc::annotations_of(object).has("helm.sh/hook"))
      continue;
    if (seen.insert(kind).second) check_definition(unit, object, kind, findings);
    if (deliveries_.is_xr(object)) check_composition(object, kind, findings);
  }
  return findings;
}

}  // namespace crosscheck::checks
