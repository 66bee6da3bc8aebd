#pragma once

#include <string>
#include <vector>

#include "compose/observe.h"
#include "compose/protocol.h"
#include "compose/render.h"

namespace crosscheck::compose {

/// How often a step is called again with the resources that it asked for, as in Crossplane.
inline constexpr int kMaxRequirementRounds = 5;

/// What the steps asked for, before Crossplane adds its own metadata.
struct PipelineOutput {
  State desired;
  std::vector<Condition> conditions;
};

/// Runs `steps` in order. Fills in `result`'s status, steps, results, context and findings, and for each resource
/// its key and what is known of its readiness.
PipelineOutput run_pipeline(const doc::List& steps, const RenderInput& input, const Observation& seen,
                            FunctionSet& functions, RenderResult& result);

}  // namespace crosscheck::compose
