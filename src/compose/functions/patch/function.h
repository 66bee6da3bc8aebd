#pragma once

#include "compose/protocol.h"

namespace crosscheck::compose {

/// function-patch-and-transform. With `resources_mode` it stands in for Crossplane's own older engine, which saw
/// whole numbers as integers and published connection details itself.
Response run_patch_and_transform(const Request& request, bool resources_mode);

}  // namespace crosscheck::compose
