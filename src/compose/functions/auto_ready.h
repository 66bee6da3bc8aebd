#pragma once

#include <optional>

#include "compose/crossplane_version.h"
#include "compose/protocol.h"

namespace crosscheck::compose {

/// function-auto-ready: marks observed resources ready by their kind's rule or their Ready condition.
Response run_auto_ready(const Request& request, std::optional<Release> release);

}  // namespace crosscheck::compose
