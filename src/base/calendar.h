#pragma once

// The Gregorian calendar with fixed offsets from UTC.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace crosscheck {

inline constexpr std::array<std::string_view, 12> kMonthNames = {"January",   "February", "March",    "April",
                                                                 "May",       "June",     "July",     "August",
                                                                 "September", "October",  "November", "December"};
inline constexpr std::array<std::string_view, 7> kWeekdayNames = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                                                  "Thursday", "Friday", "Saturday"};

/// An instant as a clock in some zone shows it.
struct CalendarTime {
  int year = 1970;
  int month = 1;
  int day = 1;
  int hour = 0;
  int minute = 0;
  int second = 0;
  int nanosecond = 0;
  /// Seconds east of UTC.
  int offset = 0;

  /// `seconds` since 1970 are clamped to some 300,000 years either way.
  static CalendarTime from_unix(std::int64_t seconds, int nanosecond = 0, int offset = 0);
  /// In UTC.
  static CalendarTime now();
  /// RFC 3339, with `T`, `t` or a space between date and time. A leap second is allowed.
  static std::optional<CalendarTime> parse_rfc3339(std::string_view text);

  /// Fields out of range carry over into the next larger one.
  std::int64_t unix_seconds() const;
  bool has_valid_date() const;
  /// Sunday is 0.
  int weekday() const;
  /// From 1.
  int day_of_year() const;
  /// `+02:00` when the separator is `:`.
  std::string offset_text(std::string_view separator) const;
};

}  // namespace crosscheck
