#pragma once

#include <string_view>

#include "compose/protocol.h"

namespace crosscheck::compose {

/// What function-cidr's `prefixField` names: a field of the XR, or one under `desired.` or `context.`.
/// Throws `Error`, or `Unchecked` for a query of the context that is more than a path.
const doc::Value& prefix_field_at(const Request& request, std::string_view field);

}  // namespace crosscheck::compose
