#pragma once

#include <string_view>

namespace crosscheck::cel {

using FormatCheck = bool (*)(std::string_view text);

/// The API server's test for an OpenAPI `format`, such as `date-time` or `ipv4`. Null for one that it ignores.
FormatCheck find_string_format(std::string_view name);

}  // namespace crosscheck::cel
