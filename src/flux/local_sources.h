#pragma once

#include <optional>
#include <string>

#include "flux/cluster_index.h"
#include "flux/source_tree.h"

namespace crosscheck::flux {

/// What a `sourceRef` or a `chartRef` leads to.
struct FoundSource {
  /// Null if the repository does not define it.
  doc::Value object;
  /// Its files, if they are here.
  std::optional<SourceTree> tree;
  /// Why they are not, or not all.
  std::optional<report::Finding> gap;
  report::Findings warnings;
  /// The `spec` of each source that it takes files from.
  doc::Value specs = doc::Value::list();
};

/// Decides which Flux sources stand for the checkout or for a folder in it.
class LocalSources {
 public:
  explicit LocalSources(const Repository& repository);

  /// `path` is what the unit wants from it. `own_space` is that of the object which holds the reference.
  FoundSource find(const ClusterIndex& index, const Unit& user, const doc::Value& reference,
                   const std::string& own_space, const std::string& path) const;
  /// The same for a source that is written in place.
  FoundSource of_object(const doc::Value& source, Origin place) const;

 private:
  const SourceTree& checkout(const fs::path& root, const doc::Value& spec) const;
  std::optional<SourceTree> configured_tree(const std::string& kind, const std::string& name,
                                            const doc::Value& spec) const;
  std::string why_elsewhere(const doc::Value& source, const doc::Value& bootstrap, const std::string& path) const;
  std::string mount_artifact(const ClusterIndex& index, const Unit& user, const std::string& name,
                             const std::string& space, FoundSource& found) const;

  const Repository& repository_;
  std::vector<std::string> remotes_;
  std::vector<std::string> own_branches_ = {"", "main", "master"};
  OnceCache<SourceTree> checkouts_;
};

}  // namespace crosscheck::flux
