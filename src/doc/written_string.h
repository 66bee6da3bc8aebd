#pragma once

#include <optional>
#include <string_view>

#include "base/error.h"
#include "doc/value.h"

namespace crosscheck::doc {

/// The edit of the YAML or JSON text `host` that makes `edit` in its `string`, in whatever style that is written. The
/// offset of `edit` counts in the string's value. Nothing if the style cannot hold the new text.
std::optional<Edit> edit_as_written(const Edit& edit, const Value& string, std::string_view host);

}  // namespace crosscheck::doc
