#pragma once

#include <map>
#include <string>
#include <vector>

#include "checks/flux/deliveries.h"

namespace crosscheck::diff {

/// An object with a unit that applies it.
struct Applied {
  const flux::Unit* unit = nullptr;
  const doc::Value* object = nullptr;
};

/// One cluster at one revision, by the identity of its objects and the labels of its units.
class Inventory {
 public:
  /// `cluster` is null if the revision lacks it.
  Inventory(const checks::Deliveries& deliveries, const flux::Cluster* cluster);

  const checks::Deliveries& deliveries() const { return deliveries_; }
  const flux::Cluster* cluster() const { return cluster_; }
  /// Each with its first owner.
  const std::map<checks::ObjectId, Applied>& objects() const { return objects_; }
  const std::map<std::string, const flux::Unit*>& units() const { return units_; }

  /// These give null for what the cluster lacks.
  const Applied* find(const checks::ObjectId& id) const;
  const flux::Unit* unit_like(const flux::Unit& other) const;
  /// The unit that this Kustomization or HelmRelease is.
  const flux::Unit* unit_of(const Applied& applied) const;

  checks::ObjectId id_of(const flux::Unit& unit, const doc::Value& object) const;
  bool applies(const flux::Unit& unit, const checks::ObjectId& id) const { return owned_.contains({&unit, id}); }

 private:
  const checks::Deliveries& deliveries_;
  const flux::Cluster* cluster_;
  std::map<checks::ObjectId, Applied> objects_;
  std::map<std::string, const flux::Unit*> units_;
  std::set<std::pair<const flux::Unit*, checks::ObjectId>> owned_;
};

/// Whether we know all that it applies, and Flux would apply it.
bool is_known(const flux::Unit& unit);

}  // namespace crosscheck::diff
