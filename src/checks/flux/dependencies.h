#pragma once

#include <map>
#include <optional>
#include <vector>

#include "flux/cluster.h"

namespace crosscheck::checks {

/// Which units of a cluster wait for which. Units are named by their index.
class Dependencies {
 public:
  explicit Dependencies(const flux::Cluster& cluster);

  /// Whether `unit` starts only once `other` has been applied, through parents and `dependsOn`.
  bool waits_for(std::size_t unit, std::size_t other) const { return !way_between(unit, other, true).empty(); }

  /// The entries of its `dependsOn` that name nothing in the cluster, or lead back to it.
  report::Findings check(std::size_t unit) const;

 private:
  std::optional<std::size_t> find(const flux::Unit& user, const doc::Value& dependency) const;
  std::vector<std::size_t> way_between(std::size_t start, std::size_t goal, bool through_parents) const;
  report::Finding report_missing(const flux::Unit& user, const doc::Value& dependency) const;

  const flux::Cluster& cluster_;
  std::map<std::string, std::size_t> by_label_;
};

/// Whether something that we did not build may bring the cluster more of Flux's objects.
bool has_unseen_paths(const flux::Cluster& cluster);

/// For a ResourceSet of the Flux operator that makes Kustomizations or HelmReleases.
bool makes_units(const doc::Value& object);

}  // namespace crosscheck::checks
