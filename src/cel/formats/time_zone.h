#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace crosscheck::cel {

/// Seconds east of UTC at an instant, for `UTC`, `+05:30` or a name in the system's zone database.
/// Nothing for an unknown zone. Throws `Unsupported` if the system has no such database.
std::optional<int64_t> zone_offset(std::string_view zone, int64_t seconds);

}  // namespace crosscheck::cel
