#pragma once

#include <map>
#include <string>
#include <vector>

#include "flux/cluster_index.h"

/// What kustomize-controller does to objects after kustomize: decryption, variables and common metadata.
namespace crosscheck::flux {

/// The variables of one Kustomization.
struct VariableSupply {
  Variables values;
  /// Those of Secrets. We use no secret's value, so that none can reach a report.
  /// Each has a digest of what is written for it.
  std::map<std::string, std::string> hidden;
  /// The ConfigMaps and Secrets that the repository does not hold, as `Kind name`.
  std::vector<std::string> from_cluster;
  std::vector<std::string> optional;
  /// As in `Repository`.
  bool is_strict = true;
  report::Findings findings;

  /// Equal for two supplies that give the same objects.
  doc::Value summary() const;
};

VariableSupply find_variables(const Repository& repository, const ClusterIndex& index, const Unit& kustomization);

/// Changes the unit's objects, and adds to its findings.
void apply_post_build(const Sources& sources, const VariableSupply& supply, Unit& kustomization);

/// Applies the `commonMetadata` of a Kustomization or a HelmRelease.
void add_common_metadata(Unit& unit);

}  // namespace crosscheck::flux
