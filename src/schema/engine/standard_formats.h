#pragma once

#include <string_view>

#include "cel/formats/string_formats.h"

namespace crosscheck::schema {

/// The test for a `format` as JSON Schema defines it, which for several differs from the API server's.
/// Null for one that we do not check.
cel::FormatCheck find_standard_format(std::string_view name);

}  // namespace crosscheck::schema
