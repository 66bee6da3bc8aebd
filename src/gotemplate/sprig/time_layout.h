#pragma once

// Go's layouts, which spell a format by example: `Mon Jan 2 15:04:05 MST 2006`.

#include <optional>
#include <string>
#include <string_view>

#include "base/calendar.h"

namespace crosscheck::gotemplate::sprig {

std::string format_layout(const CalendarTime& time, std::string_view layout);
/// In UTC unless the text has an offset. Nothing when it does not fit.
std::optional<CalendarTime> parse_layout(std::string_view text, std::string_view layout);

}  // namespace crosscheck::gotemplate::sprig
