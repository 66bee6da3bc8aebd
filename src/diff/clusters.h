#pragma once

#include <optional>
#include <vector>

#include "analysis/analysis.h"
#include "checks/flux/deliveries.h"
#include "diff/result.h"

namespace crosscheck::diff {

/// An XR that Flux applies, as a cluster has it before and after. One that is pruned has no `after`.
struct DeliveredXr {
  std::optional<checks::BuiltXr> before;
  std::optional<checks::BuiltXr> after;
};

struct ClusterComparison {
  std::vector<ClusterChange> clusters;
  report::Findings findings;
  std::vector<DeliveredXr> xrs;
};

/// What Flux does to each cluster when `base` becomes `head`, for what is defined under `path`.
ClusterComparison compare_clusters(const analysis::Analysis& base, const analysis::Analysis& head,
                                   const fs::path& path);

}  // namespace crosscheck::diff
