#pragma once

#include <string>

#include "doc/value.h"

namespace crosscheck::diff {

/// The immutable field at `path` of a built-in kind, in a form that is equal for two values if the API server stores
/// them alike: without what it would default. Null if nothing is left.
doc::Value without_server_defaults(const doc::Value& value, const std::string& path);

}  // namespace crosscheck::diff
