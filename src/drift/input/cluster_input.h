#pragma once

#include "drift/input/selection.h"
#include "drift/output/writer.h"
#include "drift/settings.h"

namespace crosscheck::drift {

/// How deep composite resources are followed.
inline constexpr int kMaxCompositeDepth = 20;

/// Assesses the selected resources of each cluster, and those that selected composite resources are made of.
/// Clusters and kinds are read in parallel and written in order. Only reads. What cannot be read becomes a problem
/// in the writer's summary, and the rest is still assessed.
void assess_clusters(const Selection& selection, const Settings& settings, Writer& writer);

}  // namespace crosscheck::drift
