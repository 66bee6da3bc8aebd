#pragma once

#include "compose/protocol.h"
#include "compose/render.h"

namespace crosscheck::compose {

/// The most differences that are listed for one step.
inline constexpr std::size_t kMaxVerifyFindings = 20;

/// A finding for each way in which a built-in function's reply differs from the real one's. Secret values are not
/// shown.
report::Findings differences_from_real(const Response& ours, const Response& real, const StepReport& step);

}  // namespace crosscheck::compose
