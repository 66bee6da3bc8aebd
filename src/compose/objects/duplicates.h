#pragma once

#include <string_view>

#include "doc/value.h"
#include "report/finding.h"

namespace crosscheck::compose {

/// One step gave `first` and `second` the same key. `annotation` is how that function's code sets a key.
report::Finding duplicate_key(std::string_view key, const doc::Value& first, const doc::Value& second,
                              std::string_view annotation);

/// Two resources are one object to the API server.
report::Finding duplicate_object(const doc::Value& first, const doc::Value& second);

}  // namespace crosscheck::compose
