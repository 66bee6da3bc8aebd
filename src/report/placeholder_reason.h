#pragma once

#include <string_view>

namespace crosscheck::report {

/// The reason that an editor puts into a new waiver. It waives nothing until the author writes another.
inline constexpr std::string_view kPlaceholderReason = "TODO say why this is acceptable";

/// What a finding says of such a waiver, among its related places.
inline constexpr std::string_view kWaiverLacksReason = "this waiver counts once its `reason` is written";

}  // namespace crosscheck::report
