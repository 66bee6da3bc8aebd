#pragma once

#include <optional>
#include <string>

#include "flux/helm/values.h"
#include "flux/local_sources.h"

namespace crosscheck::flux {

/// All that the cluster gives one HelmRelease.
struct ReleaseInputs {
  /// The `spec` of its HelmChart, written in place or not.
  doc::Value chart;
  FoundSource source;
  ReleaseValues values;

  /// Equal for two that give the same objects from the same files.
  doc::Value summary() const;
};

ReleaseInputs find_release_inputs(const Repository& repository, const LocalSources& sources, const ClusterIndex& index,
                                  const Unit& release);

/// Fills in the unit as helm-controller would install it. `unknown_variables` are those of its cluster.
void render_release(const Repository& repository, const ReleaseInputs& inputs,
                    const std::set<std::string>& api_versions, const std::set<std::string>& unknown_variables,
                    Unit& release);

/// Its name and namespaces. When they change, the old release is uninstalled.
std::string release_id(const Unit& release);

/// Whether Helm leaves the object behind when it leaves its release.
bool is_kept_by_helm(const doc::Value& object);

}  // namespace crosscheck::flux
