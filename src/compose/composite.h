#pragma once

#include <vector>

#include "compose/observe.h"
#include "compose/pipeline.h"
#include "compose/render.h"

/// The XR and the Result documents that a render prints, in the form of each Crossplane release.
namespace crosscheck::compose {

/// Sets `result.xr` and `result.result_documents`. `warnings` are the reconciler's own.
void finish_composite(const PipelineOutput& output, const Observation& seen, const RenderInput& input,
                      const std::vector<Result>& warnings, RenderResult& result);

/// If the reconciler would not compose the XR, because it is paused or being deleted, finishes `result` and
/// returns true.
bool finish_without_composing(const Observation& seen, RenderResult& result);

/// What a function said, as a `Result` document.
doc::Value result_document(const Result& result);

}  // namespace crosscheck::compose
