#include "diff/inventory.h"

#include "doc/object.h"

namespace crosscheck::diff {

Inventory::Inventory(const checks::Deliveries& deliveries, const flux::Cluster* cluster)
    : deliveries_(deliveries), cluster_(cluster) {
  if (cluster == nullptr) return;
  for (const flux::Unit& unit : cluster->units) {
    units_[unit.label()] = &unit;
    for (const doc::Value& object : unit.objects) {
      const checks::ObjectId id = id_of(unit, object);
      objects_.try_emplace(id, Applied{&unit, &object});
      owned_.emplace(&unit, id);
    }
  }
}

checks::ObjectId Inventory::id_of(const flux::Unit& unit, const doc::Value& object) const {
  return deliveries_.schemas_of(*cluster_).id_of(unit, object);
}

const Applied* Inventory::find(const checks::ObjectId& id) const {
  const auto found = objects_.find(id);
  return found == objects_.end() ? nullptr : &found->second;
}

const flux::Unit* Inventory::unit_like(const flux::Unit& other) const {
  const auto found = units_.find(other.label());
  return found == units_.end() ? nullptr : found->second;
}

const flux::Unit* Inventory::unit_of(const Applied& applied) const {
  if (!flux::is_kustomization(*applied.object) && !flux::is_release(*applied.object)) return nullptr;
  flux::Unit wanted{.object = *applied.object, .home = applied.unit->destination};
  wanted.object.edit("metadata").set("namespace", id_of(*applied.unit, *applied.object).namespace_name);
  return unit_like(wanted);
}

bool is_known(const flux::Unit& unit) {
  // A chart whose schema could not be used has still rendered whole.
  const bool is_whole =
      unit.status == flux::Build::Status::kBuilt || (flux::is_release(unit.object) && !unit.objects.empty());
  return is_whole && !report::has_failure(unit.findings);
}

}  // namespace crosscheck::diff
