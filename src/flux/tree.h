#pragma once

#include "flux/cluster.h"
#include "flux/local_sources.h"
#include "flux/repository.h"

namespace crosscheck::flux {

inline constexpr std::size_t kMaxUnitsInACluster = 10'000;
inline constexpr std::size_t kMaxUnitDepth = 32;

/// Builds downwards from an entry point as Flux's controllers do: each child is what its parent built, and what it
/// refers to is looked for in the same cluster.
Cluster grow_cluster(const Repository& repository, const LocalSources& sources, const Entry& entry);

}  // namespace crosscheck::flux
