#pragma once

#include <optional>

#include "compose/crossplane_version.h"
#include "compose/protocol.h"

namespace crosscheck::compose {

/// function-environment-configs: merges EnvironmentConfigs into the context. `release` is the pinned one, if any.
Response run_environment_configs(const Request& request, std::optional<Release> release);

}  // namespace crosscheck::compose
