#include "deliver/cluster_planner.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "deliver/cluster_view.h"
#include "deliver/departures.h"
#include "deliver/ownership.h"
#include "deliver/rename.h"
#include "delivery/terraform.h"
#include "doc/json.h"
#include "doc/object.h"
#include "flux/build.h"
#include "flux/post_build.h"

namespace crosscheck::deliver {
namespace {

const report::Rule kMissingNamespaceRule(
    {.id = "deliver/missing-namespace",
     .criterion = report::CriterionId::kDelivery,
     .meaning = "The namespace or the target namespace of a Kustomization does not exist, and Flux creates neither.",
     .fix = "Create it. A target namespace may instead be part of the path."});
const report::Rule kMissingSourceRule({.id = "deliver/missing-source",
                                       .criterion = report::CriterionId::kDelivery,
                                       .meaning = "The source of a Kustomization does not exist in the cluster.",
                                       .fix = "Create it, or correct its name, namespace or kind."});
const report::Rule kMovedObjectRule({.id = "deliver/moved-object",
                                     .criterion = report::CriterionId::kDelivery,
                                     .meaning = "An object leaves one Kustomization and joins another. The first "
                                                "deletes it unless the second has taken it over by then.",
                                     .fix = "Turn `prune` off on the first until the second is Ready."});
const report::Rule kNoFluxRule({.id = "deliver/no-flux",
                                .criterion = report::CriterionId::kDelivery,
                                .meaning = "The cluster does not serve Flux's Kustomization kind.",
                                .fix = "Install Flux."});
const report::Rule kNotOwnedRule(
    {.id = "deliver/not-owned",
     .criterion = report::CriterionId::kDelivery,
     .meaning = "A Kustomization exists and belongs to someone else, or another Kustomization applies it too.",
     .fix = "Take it over with `--adopt`, or choose another name."});
const report::Rule kOtherCheckoutRule(
    {.id = "deliver/other-checkout",
     .criterion = report::CriterionId::kDelivery,
     .meaning = "A checkout may not have the files that the source gives Flux, so it cannot tell what Flux prunes.",
     .fix = "Check out the source's revision, with no edits."});
const report::Rule kPrunesFluxRule(
    {.id = "deliver/prunes-flux",
     .criterion = report::CriterionId::kDelivery,
     .meaning = "A change would delete the namespace that Flux runs in.",
     .fix = "Keep the Namespace in the path, or annotate it with `kustomize.toolkit.fluxcd.io/prune: disabled`."});
const report::Rule kRenamedNamespaceRule(
    {.id = "deliver/renamed-namespace",
     .criterion = report::CriterionId::kDelivery,
     .meaning = "A target namespace also renames the Namespace objects in the path, and the old ones are pruned.",
     .fix = "Move the Namespace to a Kustomization with no target namespace."});
const report::Rule kTerminatingRule({.id = "deliver/terminating",
                                     .criterion = report::CriterionId::kDelivery,
                                     .meaning = "A Kustomization that should exist is being deleted.",
                                     .fix = "Wait until it is gone, then apply again."});

using report::Severity;
using ObjectSet = std::set<InventoryEntry>;

InventoryEntry namespace_named(const std::string& name) { return {"", name, "", "Namespace"}; }

// The live spec as it will be: our fields over the ones that we leave alone.
doc::Value spec_after(const doc::Value& live, const doc::Value& manifest) {
  doc::Value spec = live["spec"];
  spec.erase("targetNamespace");
  for (const doc::Entry& field : manifest["spec"].entries()) spec.set(field.key, field.value);
  return spec;
}

// Whether a Kustomization may apply other objects once `wanted` is applied over it.
bool is_redirected(const doc::Value& live, const doc::Value& wanted) {
  const auto shaping_fields = [](const doc::Value& spec) {
    doc::Value fields = doc::Value::list(
        {spec["namePrefix"], spec["nameSuffix"], spec["components"], spec["patches"], spec["postBuild"]["substitute"]});
    for (const doc::Value& from : spec["postBuild"]["substituteFrom"].items()) fields.push_back(from["name"]);
    return fields;
  };
  return Change{.fields = changed_content(live, wanted)}.moves() ||
         shaping_fields(live["spec"]) != shaping_fields(wanted["spec"]);
}

class ClusterPlanner {
 public:
  ClusterPlanner(ClusterFindings& result, ClusterView& view, const Delivery& delivery, const PlanOptions& options,
                 Checkouts& checkouts)
      : result_(result), view_(view), delivery_(delivery), options_(options), checkouts_(checkouts) {}

  void plan(const Assignment& assignment) {
    if (!options_.destroy && !view_.has_flux() && !assignment.entries.empty()) {
      result_.plan.findings.push_back(
          {.rules = {kNoFluxRule},
           .message =
               fmt::format("Flux is not installed: the cluster does not serve {} Kustomizations", kFluxApiVersion),
           .fix = "install Flux 2.0 or later"});
      return;
    }
    for (const auto& [id, live] : view_.kustomizations()) result_.uids[id] = live["metadata"]["uid"].str();
    Departures departures = find_departures(view_.kustomizations(), assignment, delivery_, options_);
    result_.peers = std::move(departures.peers);
    report::append(result_.plan.findings, std::move(departures.findings));
    for (const Kustomization* entry : options_.destroy ? std::vector<const Kustomization*>() : assignment.entries)
      plan_entry(*entry, assignment, departures.renamed[entry->id()]);
    for (const doc::Value& live : departures.deleted)
      plan_deletion(changes().emplace_back(Change{.action = Action::kDelete}), live);
    for (const Change& change : changes()) review_pruning(change);
  }

 private:
  std::vector<Change>& changes() { return result_.plan.changes; }

  void add_finding(const std::string& id, Severity severity, const report::RuleId& rule, std::string message,
                   Origin origin = {}, std::string fix = {}) {
    result_.plan.findings.push_back({.rules = {rule},
                                     .severity = severity,
                                     .message = std::move(message),
                                     .origin = origin,
                                     .fix = std::move(fix),
                                     .object = reference_to(id)});
  }

  void require(const Kustomization& entry, const InventoryEntry& object, const report::RuleId& rule, Origin origin,
               const char* fix) {
    if (!view_.find(object)) {
      add_finding(entry.id(), Severity::kWarning, flux::kUncheckedPathRule,
                  fmt::format("you may not look whether {} exists", object.label()), origin);
    } else if (view_.is_missing(object)) {
      add_finding(entry.id(), Severity::kError, rule, fmt::format("{} does not exist", object.label()), origin, fix);
    }
  }

  // `predecessor` is the live object that the entry renames, or null.
  void plan_entry(const Kustomization& entry, const Assignment& assignment, const doc::Value& predecessor) {
    const auto found = view_.kustomizations().find(entry.id());
    const doc::Value live = found == view_.kustomizations().end() ? doc::Value() : found->second;
    Change change{.action = Action::kCreate, .manifest = manifest_for(entry, live), .scope = entry.scope.label()};
    for (const Kustomization* other : assignment.overridden) {
      if (other->id() == entry.id()) change.overrides = other->scope.label();
    }
    if (!live.is_null()) {
      change.live_id = entry.id();
      change.fingerprint = fingerprint_of(live);
      change.fields = changed_fields(live, change.manifest);
      change.action = change.fields.empty() ? Action::kNone : Action::kUpdate;
      check_ownership(entry, live, change);
    } else if (!predecessor.is_null()) {
      plan_replacement(change, entry, predecessor);
    }
    const doc::Value spec = spec_after(live.is_null() ? predecessor : live, change.manifest);
    const flux::Build* build = checkouts_.build(spec, live_source(*entry.spec.source));
    const bool is_built = build != nullptr && build->status == flux::Build::Status::kBuilt;
    const flux::Unit applied =
        is_built ? checkouts_.finish(*build, spec, variables_of(entry, spec["postBuild"])) : flux::Unit();
    if (is_built) remember_objects(entry, applied);
    check_prerequisites(entry, build);
    const Checkouts::Difference difference = build == nullptr ? Checkouts::Difference() : check_checkout(entry, spec);
    if (entry.spec.prune && !inventory_of(live).empty()) plan_pruning(change, live, build, difference);
    if (change.pruning.unknown.empty() && (live.is_null() || change.moves())) {
      check_built_children(change, applied);
      if (!is_built || !difference.reason.empty()) check_unseen_children(change, live);
    }
    changes().push_back(std::move(change));
  }

  doc::Value manifest_for(const Kustomization& entry, const doc::Value& live) const {
    doc::Value manifest = to_flux(entry);
    manifest.edit("metadata").edit("labels").set(kOwnerLabel, delivery_.owner);
    const auto annotate = [&](std::string_view key, const std::string& value) {
      if (!value.empty()) manifest.edit("metadata").edit("annotations").set(key, value);
    };
    const Claim claim = claim_on(live, delivery_);
    // A copy of a file agrees with what the original delivered, and must not come to own it.
    if (needs_adoption(claim) && claim == Claim::kOtherFile) {
      annotate(kFileAnnotation, file_of(live));
      annotate(kClustersAnnotation, doc::annotations_of(live)[kClustersAnnotation].str());
    } else {
      annotate(kFileAnnotation, claim == Claim::kUnproven && delivery_.file.empty() ? file_of(live) : delivery_.file);
    }
    return manifest;
  }

  bool needs_adoption(Claim claim) const {
    return !options_.adopt &&
           (claim == Claim::kOtherOwner || (claim == Claim::kOtherFile && delivery_.owner == kDefaultOwner));
  }

  void check_ownership(const Kustomization& entry, const doc::Value& live, const Change& change) {
    const doc::Value& labels = doc::labels_of(live);
    const Claim claim = claim_on(live, delivery_);
    if (live["metadata"].has("deletionTimestamp")) {
      add_finding(entry.id(), Severity::kError, kTerminatingRule, "it is being deleted", entry.written.place(),
                  "wait until Flux has finished with it");
    } else if (needs_adoption(claim) && claim == Claim::kOtherFile) {
      add_finding(entry.id(), change.action == Action::kNone ? Severity::kWarning : Severity::kError, kNotOwnedRule,
                  fmt::format("it was delivered by another file, {}", file_of(live)), entry.written.place(),
                  "if that is this file, moved, pass --adopt once");
    } else if (needs_adoption(claim)) {
      const std::string& other = labels[kOwnerLabel].str();
      add_finding(entry.id(), Severity::kError, kNotOwnedRule,
                  other.empty() ? "it exists, and crosscheck does not own it"
                                : fmt::format("it belongs to the owner `{}`", other),
                  entry.written.place(), "pass --adopt to take it over");
    } else if (const std::string& parent = labels[fmt::format("{}/name", kFluxPrefix)].str(); !parent.empty()) {
      add_finding(entry.id(), Severity::kWarning, kNotOwnedRule,
                  fmt::format("the Kustomization `{}` applies it too, and may undo changes or prune it", parent),
                  entry.written.place());
    }
  }

  void check_prerequisites(const Kustomization& entry, const flux::Build* build) {
    const Source& source = *entry.spec.source;
    require(entry, namespace_named(entry.namespace_name), kMissingNamespaceRule,
            entry.written["namespace_name"].place(), "create it first");
    require(entry, source_object(source), kMissingSourceRule, entry.place_of_spec("source"), "create it first");
    const InventoryEntry target = namespace_named(entry.spec.target_namespace);
    if (!target.name.empty() && !built_[entry.id()].contains(target)) {
      require(entry, target, kMissingNamespaceRule, entry.place_of_spec("target_namespace"),
              "create it, or put it in the path: Flux will not");
    }
    if (build == nullptr || build->status == flux::Build::Status::kBuilt) return;
    const report::Finding& problem = build->problem;
    add_finding(entry.id(), problem.severity, problem.rule(), problem.message, entry.place_of_spec("path"),
                problem.fix);
  }

  // A name that needs a variable from the cluster stays unexpanded, so its object counts as pruned.
  void remember_objects(const Kustomization& entry, const flux::Unit& applied) {
    // The cluster's variables may change before Flux gets here.
    for (const report::Finding& fault : applied.findings) {
      if (report::is_failure(fault))
        add_finding(entry.id(), Severity::kWarning, fault.rule(), fault.message, entry.place_of_spec("path"),
                    fault.fix);
    }
    doc::Value spec = applied.spec();
    for (const doc::Value& object : applied.objects) {
      InventoryEntry id = InventoryEntry::of(object);
      built_[entry.id()].insert(id);
      // kustomize gives a namespace to cluster-scoped kinds that it does not know; the inventory has none.
      id.namespace_name.clear();
      built_[entry.id()].insert(std::move(id));
    }
    if (applied.objects.empty())
      add_finding(entry.id(), Severity::kWarning, flux::kEmptyPathRule, "the path holds no manifests",
                  entry.place_of_spec("path"));
    if (!spec.erase("targetNamespace") || !built_[entry.id()].contains(namespace_named(entry.spec.target_namespace)))
      return;
    for (const doc::Value& object : checkouts_.build(spec, live_source(*entry.spec.source))->objects) {
      if (!doc::is_kind(object, "", "Namespace") || doc::name_of(object) == entry.spec.target_namespace) continue;
      add_finding(entry.id(), Severity::kWarning, kRenamedNamespaceRule,
                  fmt::format("the target namespace renames the Namespace `{}` in the path to `{}`",
                              doc::name_of(object), entry.spec.target_namespace),
                  entry.place_of_spec("target_namespace"));
    }
  }

  flux::VariableSupply variables_of(const Kustomization& entry, const doc::Value& post_build) {
    flux::VariableSupply supply;
    for (const doc::Value& from : post_build["substituteFrom"].items()) {
      const std::string& name = from["name"].str();
      const doc::Value map = from["kind"] == "ConfigMap"
                                 ? view_.find({entry.namespace_name, name, "", "ConfigMap"}).value_or(doc::Value())
                                 : doc::Value();
      if (map.is_null()) supply.from_cluster.push_back(from["kind"].str() + ' ' + name);
      for (const doc::Entry& variable : map["data"].entries()) supply.values[variable.key] = variable.value.str();
    }
    for (const doc::Entry& variable : post_build["substitute"].entries())
      supply.values[variable.key] = variable.value.str();
    return supply;
  }

  doc::Value live_source(const Source& source) { return view_.find(source_object(source)).value_or(doc::Value()); }

  Checkouts::Difference check_checkout(const Kustomization& entry, const doc::Value& spec) {
    Checkouts::Difference difference = checkouts_.compare(spec, live_source(*entry.spec.source));
    if (!difference.reason.empty()) {
      add_finding(entry.id(), Severity::kWarning, kOtherCheckoutRule,
                  fmt::format("Flux may build other files than the checkout's: {}", difference.reason),
                  entry.place_of_spec("source"));
    }
    return difference;
  }

  void plan_pruning(Change& change, const doc::Value& live, const flux::Build* build,
                    const Checkouts::Difference& difference) {
    const bool is_built = build != nullptr && build->status == flux::Build::Status::kBuilt;
    const bool is_exact = difference.reason.empty();
    const bool is_preview = change.action == Action::kNone && difference.is_same_repository;
    if (is_built && (is_exact || is_preview)) {
      change.pruning = prune_inventory(view_, live, built_[change.id()]);
      if (is_exact) change.source_revision = revision_of(live_source(*spec_from_flux(change.manifest).source));
    } else if (!change.moves()) {
      // The inventory may still be that of an earlier path, which prune was off for.
      if (!live["spec"]["prune"].as_bool() && Readiness::of(live).status != "True")
        change.pruning.unknown = "prune is turned on before Flux has applied the present spec";
    } else if (build == nullptr) {
      change.pruning.unknown = "there is no --checkout to build the new path from";
    } else if (build->status == flux::Build::Status::kUnchecked) {
      change.pruning.unknown = "the new path could not be built here";
    } else {
      change.pruning.unknown = difference.reason;
    }
  }

  bool has_inventory(const std::string& id) const {
    const auto found = view_.kustomizations().find(id);
    return found != view_.kustomizations().end() && !inventory_of(found->second).empty();
  }

  // A Kustomization that the new path holds too is not pruned, but prunes by its own new spec.
  void check_built_children(Change& change, const flux::Unit& applied) {
    for (const doc::Value& child : applied.objects) {
      if (!flux::is_kustomization(child)) continue;
      const std::string id = id_of(child);
      if (child["spec"]["prune"] == false || !has_inventory(id) || !is_redirected(view_.kustomizations().at(id), child))
        continue;
      change.pruning.gaps.push_back(fmt::format("the path gives the Kustomization {} another spec to prune by", id));
    }
  }

  void check_unseen_children(Change& change, const doc::Value& live) {
    for (const InventoryEntry& object : inventory_of(live)) {
      const std::string id = object.namespace_name + '/' + object.name;
      if (object.group != kFluxPrefix || !has_inventory(id)) continue;
      change.pruning.gaps.push_back(fmt::format(
          "without a matching --checkout, the path may give the Kustomization {} another spec to prune by", id));
    }
  }

  void plan_replacement(Change& change, const Kustomization& entry, const doc::Value& old) {
    change.action = Action::kReplace;
    change.fields = changed_fields(old, change.manifest);
    change.carried = describe_part(unmanaged_part(old, change.manifest));
    plan_deletion(change, old);
    report::append(result_.plan.findings, check_carried_references(entry, old));
  }

  void plan_deletion(Change& change, const doc::Value& live) {
    change.live_id = id_of(live);
    change.fingerprint = fingerprint_of(live);
    if (view_.deletion_prunes(live)) change.pruning = prune_inventory(view_, live);
  }

  void review_pruning(const Change& change) {
    const bool is_unknown = !change.pruning.unknown.empty();
    for (const PrunedObject& pruned : is_unknown
                                          ? prune_inventory(view_, view_.kustomizations().at(change.live_id)).objects
                                          : change.pruning.objects) {
      const InventoryEntry& object = pruned.id;
      if (view_.is_flux_namespace(object)) {
        add_finding(change.live_id, Severity::kError, kPrunesFluxRule,
                    fmt::format("this {} prune Flux's own namespace `{}`", is_unknown ? "may" : "would", object.name),
                    {}, "keep it in the path, or annotate it with kustomize.toolkit.fluxcd.io/prune: disabled");
      }
      for (const auto& [heir, objects] : built_) {
        if (is_unknown || !pruned.with.empty() || heir == change.id() || !objects.contains(object)) continue;
        add_finding(change.live_id, Severity::kWarning, kMovedObjectRule,
                    fmt::format("{} moves to {}, and is deleted first unless that one takes it over sooner",
                                object.label(), heir),
                    {}, "turn prune off here until the other is Ready");
      }
    }
  }

  ClusterFindings& result_;
  ClusterView& view_;
  const Delivery& delivery_;
  const PlanOptions& options_;
  Checkouts& checkouts_;
  std::map<std::string, ObjectSet> built_;  ///< What each entry's path holds.
};

}  // namespace

ClusterFindings plan_cluster(const std::string& context, const Assignment& assignment, const Delivery& delivery,
                             const Fleet& fleet, const PlanOptions& options, Checkouts& checkouts) {
  std::set<std::string> namespaces;
  for (const Kustomization& entry : delivery.kustomizations) namespaces.insert(entry.namespace_name);
  try {
    const net::kube::Client& client = fleet.client(context);
    ClusterFindings result{.plan = {.context = context, .server = client.connection().server}};
    ClusterView view(client, namespaces);
    ClusterPlanner(result, view, delivery, options, checkouts).plan(assignment);
    return result;
  } catch (const Error& error) {
    return {.plan = {.context = context, .unreachable = error.what()}};
  }
}

}  // namespace crosscheck::deliver
