#pragma once

// `%` formats as Rust's chrono has them.

#include <string>
#include <string_view>

#include "base/calendar.h"

namespace crosscheck::kcl::stdlib {

/// Fails for an unknown specifier.
std::string format_time(const CalendarTime& time, std::string_view format);

/// Whether the text fits the format and gives a whole date, a time of day, or both.
bool matches_time_format(std::string_view text, std::string_view format);

}  // namespace crosscheck::kcl::stdlib
