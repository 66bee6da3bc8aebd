#pragma once

#include "compose/protocol.h"

namespace crosscheck::compose {

/// function-extra-resources: puts the resources that its input selects into the context.
Response run_extra_resources(const Request& request);

}  // namespace crosscheck::compose
