#pragma once

#include <string_view>

namespace crosscheck::report {

/// The reason that an editor puts into a new waiver. It waives nothing until the author writes another.
inline constexpr std::string_view kPlaceholderReason = "TODO say why this is acceptable";

}  // namespace crosscheck::report
