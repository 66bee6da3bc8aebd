#pragma once

#include "analysis/options.h"
#include "workspace/workspace.h"

namespace crosscheck::analysis {

/// Renders each chart whose templates hold XRDs or Compositions, and puts what they print in their place. A chart gets
/// the `values` of the first HelmRelease that names its folder, or else those of the first file in its folder `ci`,
/// where chart-testing keeps them. Returns `workspace`.
workspace::Workspace& add_chart_output(workspace::Workspace& workspace, const Options& options);

}  // namespace crosscheck::analysis
