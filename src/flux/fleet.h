#pragma once

#include <vector>

#include "flux/cluster.h"
#include "flux/repository.h"

namespace crosscheck::flux {

/// All the clusters of one revision.
struct Fleet {
  std::vector<Cluster> clusters;
  /// Why each of the other Kustomizations in the files is not built.
  report::Findings left_out;
};

/// Finds each cluster's entry point, and grows its tree.
Fleet grow_fleet(const Repository& repository);

}  // namespace crosscheck::flux
