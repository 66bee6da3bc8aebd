#pragma once

#include <vector>

#include "analysis/analysis.h"

namespace crosscheck::assist {

/// The maps that may be merged into the composition's environment, for one XR or another. Nothing is rendered.
std::vector<doc::Value> environment_layers(const analysis::Analysis& analysis, const workspace::Document& composition);

}  // namespace crosscheck::assist
