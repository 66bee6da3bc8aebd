#include "diff/departures.h"

#include <fmt/core.h>

#include "base/text.h"
#include "doc/object.h"
#include "flux/helm/release.h"
#include "schema/definition.h"

namespace crosscheck::diff {
namespace {

using checks::ObjectId;

// Empty if nothing does.
std::string what_spares(const Applied& applied) {
  const doc::Value& object = *applied.object;
  if (flux::is_release(applied.unit->object)) return flux::is_kept_by_helm(object) ? "Helm keeps it" : "";
  for (const auto& [name, value] : {std::pair("prune", "disabled"), {"reconcile", "disabled"}, {"ssa", "Ignore"}}) {
    if (flux::is_marked(object, name, value)) return fmt::format("it is marked `{}: {}`", name, value);
  }
  return {};
}

bool prunes(const flux::Unit& unit) { return !flux::is_kustomization(unit.object) || unit.spec()["prune"].as_bool(); }

bool deletes_when_deleted(const flux::Unit& unit) {
  const std::string& policy = unit.spec()["deletionPolicy"].str();
  if (unit.spec()["suspend"].as_bool() || policy == "Orphan") return false;
  return policy == "Delete" || policy == "WaitForTermination" || prunes(unit);
}

class DepartureFinder {
 public:
  DepartureFinder(const Inventory& before, const Inventory& after) : before_(before), after_(after) {}

  std::map<ObjectId, Departure> find() && {
    for (const auto& [label, was] : before_.units()) {
      const flux::Unit* is = after_.unit_like(*was);
      if (is != nullptr && is_known(*is)) {
        follow_update(*was, *is);
      } else if (is == nullptr && was->is_entry()) {
        for (const doc::Value& object : was->objects) remove({was, &object}, "its entry point is gone");
      }
    }
    return std::move(departures_);
  }

 private:
  void follow_update(const flux::Unit& was, const flux::Unit& is) {
    const bool is_reinstalled = flux::is_release(was.object) && flux::release_id(was) != flux::release_id(is);
    for (const doc::Value& object : was.objects) {
      const Applied applied{&was, &object};
      const ObjectId id = before_.id_of(was, object);
      if (after_.applies(is, id) && !(is_reinstalled && what_spares(applied).empty())) continue;
      if (is.spec()["suspend"].as_bool()) {
        note(applied, Fate::kHeld, fmt::format("{} is suspended", is.label()));
      } else if (is_reinstalled && after_.applies(is, id)) {
        remove(applied, fmt::format("{} is uninstalled and installed again under its new name", is.label()));
      } else {
        let_go(applied, prunes(is),
               fmt::format(fmt::runtime(prunes(is) ? "{} no longer applies it" : "{} does not prune"), is.label()));
      }
    }
  }

  // A deletion counts for more than whatever else is said of the object.
  bool note(const Applied& applied, Fate fate, std::string cause, bool is_at_risk = false) {
    const auto [known, is_new] = departures_.try_emplace(before_.id_of(*applied.unit, *applied.object));
    if (!is_new && (known->second.fate == Fate::kPruned || fate != Fate::kPruned)) return false;
    known->second = {fate, applied, std::move(cause), is_at_risk};
    return true;
  }

  // Flux spares what has the labels of another Kustomization, which is sure only if that one goes first.
  bool is_taken_over_first(const flux::Unit& old_owner, const flux::Unit& new_owner) const {
    const flux::Unit* is = after_.unit_like(old_owner);
    if (!flux::is_kustomization(old_owner.object) || !flux::is_kustomization(new_owner.object)) return false;
    // A parent applies before it prunes the child.
    if (is == nullptr) return before_.cluster()->units[old_owner.parent].label() == new_owner.label();
    const doc::List& dependencies = is->spec()["dependsOn"].items();
    return std::any_of(dependencies.begin(), dependencies.end(), [&](const doc::Value& dependency) {
      const std::string& space = dependency.has("namespace") ? dependency["namespace"].str() : is->namespace_name();
      return dependency["name"] == doc::name_of(new_owner.object) && space == new_owner.namespace_name();
    });
  }

  void let_go(const Applied& applied, bool deletes, const std::string& cause) {
    const ObjectId id = before_.id_of(*applied.unit, *applied.object);
    const std::string spared = what_spares(applied);
    if (const Applied* kept = after_.find(id)) {
      const flux::Unit* heir = before_.unit_like(*kept->unit);
      // One that had two owners has not moved, but may be pruned all the same.
      const bool was_shared = heir != nullptr && before_.applies(*heir, id);
      note(applied, Fate::kMoved,
           fmt::format("it {} {}", was_shared ? "stays only with" : "moves to", kept->unit->label()),
           deletes && spared.empty() && !applied.unit->is_entry() && !is_taken_over_first(*applied.unit, *kept->unit));
    } else if (deletes && spared.empty()) {
      remove(applied, cause);
    } else {
      note(applied, Fate::kOrphaned, deletes ? spared : cause);
    }
  }

  void remove(const Applied& applied, const std::string& cause) {
    if (!note(applied, Fate::kPruned, cause)) return;
    const doc::Value& object = *applied.object;
    if (const flux::Unit* unit = before_.unit_of(applied)) {
      const bool deletes = deletes_when_deleted(*unit);
      const std::string why = fmt::format("{} is deleted{}", unit->label(), deletes ? "" : ", and leaves its objects");
      for (const doc::Value& inner : unit->objects) let_go({unit, &inner}, deletes, why);
    }
    const bool is_namespace = doc::is_kind(object, "", "Namespace");
    if (!is_namespace && !schema::is_crd(object) && !schema::Xrd::is_xrd(object)) return;
    const doc::Value& spec = object["spec"];
    for (const auto& [id, other] : before_.objects()) {
      const bool goes_along = is_namespace ? id.namespace_name == doc::name_of(object)
                                           : spec["group"] == id.group && (spec["names"]["kind"] == id.kind ||
                                                                           spec["claimNames"]["kind"] == id.kind);
      if (goes_along && id.destination == applied.unit->destination)
        remove(other, fmt::format("it goes with {}", report::ObjectRef::of(object).label()));
    }
  }

  const Inventory& before_;
  const Inventory& after_;
  std::map<ObjectId, Departure> departures_;
};

}  // namespace

std::map<checks::ObjectId, Departure> find_departures(const Inventory& before, const Inventory& after) {
  return DepartureFinder(before, after).find();
}

}  // namespace crosscheck::diff
