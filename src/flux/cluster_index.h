#pragma once

#include <array>
#include <map>
#include <set>
#include <string>

#include "flux/cluster.h"
#include "flux/repository.h"

namespace crosscheck::flux {

/// The objects of one cluster that a unit may refer to: sources, ConfigMaps and Secrets.
class ClusterIndex {
 public:
  /// `folder` is that of the cluster's entry point.
  ClusterIndex(const Repository& repository, fs::path folder) : repository_(&repository), folder_(std::move(folder)) {}

  void add(const Unit& unit);

  /// One that the cluster gets, or else one in a file that is probably applied by hand. An ExternalArtifact is answered
  /// by its ArtifactGenerator. Null if there is none.
  doc::Value find(const Unit& user, const std::string& kind, const std::string& space, const std::string& name) const;

  /// Whether what `find` gives lies in the folder of another cluster, so that this one does not get it.
  bool is_only_elsewhere(const Unit& user, const std::string& kind, const std::string& space,
                         const std::string& name) const;

  /// For an entry of `substituteFrom` or `valuesFrom` that `find` has no answer to: a warning if it seems misspelt.
  report::Findings doubt_name(const Unit& user, const doc::Value& from) const;

  /// Those that the cluster gets, as namespace and name.
  std::vector<std::pair<std::string, std::string>> all_of(const Unit& user, const std::string& kind) const;

  /// `group/version` and `group/version/Kind`, of the CRDs that the cluster gets.
  const std::set<std::string>& api_versions() const { return api_versions_; }

 private:
  const Written* nearest_written(const std::string& kind, const std::string& space, const std::string& name) const;
  bool may_be_applied_by_hand(const fs::path& file) const;

  const Repository* repository_;
  fs::path folder_;
  /// By home, kind, namespace and name.
  std::map<std::array<std::string, 4>, doc::Value> objects_;
  std::set<std::string> api_versions_;
};

/// The folder `clusters/NAME` that holds the path, or the empty path.
fs::path cluster_folder_of(const fs::path& path, const fs::path& top);

}  // namespace crosscheck::flux
