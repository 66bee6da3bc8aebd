#include <fmt/core.h>

#include <array>
#include <cmath>

#include "base/calendar.h"
#include "base/text.h"
#include "kcl/output/numbers.h"
#include "kcl/stdlib/arguments.h"
#include "kcl/stdlib/support/time_format.h"
#include "kcl/stdlib/tables.h"

namespace crosscheck::kcl::stdlib {
namespace {

constexpr std::string_view kDurationUnits = "dhms";
constexpr std::array<double, 4> kDurationUnitSeconds = {86400, 3600, 60, 1};

/// `1d2h30m1.5s`: no unit may be larger than the one before it.
std::optional<double> seconds_in(std::string_view text) {
  text = trim(text);
  std::optional<double> total;
  for (std::size_t unit = 0; !text.empty();) {
    const std::size_t end = text.find_first_not_of("0123456789.");
    if (end == std::string_view::npos) return std::nullopt;
    const std::optional<double> count = parse_rust_float(text.substr(0, end));
    unit = kDurationUnits.find(text[end], unit);
    if (!count || unit == std::string_view::npos) return std::nullopt;
    total = total.value_or(0) + *count * kDurationUnitSeconds.at(unit);
    text.remove_prefix(end + 1);
  }
  return total;
}

double duration_argument(const Call& call, std::size_t index, std::string_view name) {
  const std::optional<double> seconds = seconds_in(text_argument(call, index, name));
  if (!seconds) fail(fmt::format("invalid duration: \"{}\"", text_argument(call, index, name)));
  return *seconds;
}

Value duration_value(const Call& call, double seconds) {
  if (!std::isfinite(seconds) || seconds < 0) fail("a duration must be finite and not negative");
  std::string text;
  for (std::size_t unit = 0; unit + 1 < kDurationUnits.size(); ++unit) {
    const double count = std::floor(seconds / kDurationUnitSeconds.at(unit));
    if (count > 0) text += fmt::format("{}{}", saturate(count), kDurationUnits[unit]);
    seconds -= count * kDurationUnitSeconds.at(unit);
  }
  if (seconds > 0 || text.empty()) {
    const std::string digits = ShortestDecimal(std::fabs(seconds)).positional();
    text += (digits.ends_with(".0") ? digits.substr(0, digits.size() - 2) : digits) + "s";
  }
  return call.string(text);
}

Value duration_of(Call& call, char unit) {
  const Value count = required(call, 0, "n");
  if (!count.is_number()) fail(fmt::format("a duration needs a number, not {}", count.type_name()));
  return duration_value(call, count.as_number() * kDurationUnitSeconds.at(kDurationUnits.find(unit)));
}

Value combined_durations(Call& call, double sign) {
  return duration_value(call, duration_argument(call, 0, "a") + sign * duration_argument(call, 1, "b"));
}

/// To the millisecond.
Value shifted_datetime(Call& call, double sign) {
  constexpr double kLongestShift = 8e12;
  const std::optional<CalendarTime> time = CalendarTime::parse_rfc3339(text_argument(call, 0, "dt"));
  if (!time) fail(fmt::format("\"{}\" is not an RFC 3339 date and time", text_argument(call, 0, "dt")));
  const double seconds = duration_argument(call, 1, "d");
  if (seconds > kLongestShift) fail("the resulting date is out of range");
  const std::int64_t milliseconds = std::llround(sign * seconds * 1000);
  // One second is borrowed to keep the fraction positive.
  const std::int64_t nanoseconds = time->nanosecond + (milliseconds % 1000 + 1000) * 1'000'000;
  const CalendarTime shifted =
      CalendarTime::from_unix(time->unix_seconds() + milliseconds / 1000 - 1 + nanoseconds / 1'000'000'000,
                              static_cast<int>(nanoseconds % 1'000'000'000), time->offset);
  return call.string(format_time(shifted, "%+"));
}

constexpr auto kDurationModule = std::to_array<LibraryEntry>({
    {{"second", [](Call& c) { return duration_of(c, 's'); }}, "(n: float) -> str"},
    {{"minute", [](Call& c) { return duration_of(c, 'm'); }}, "(n: float) -> str"},
    {{"hour", [](Call& c) { return duration_of(c, 'h'); }}, "(n: float) -> str"},
    {{"day", [](Call& c) { return duration_of(c, 'd'); }}, "(n: float) -> str"},
    {{"from_seconds", [](Call& c) { return duration_of(c, 's'); }}, "(n: float) -> str"},
    {{"to_seconds", [](Call& c) { return Value::floating(duration_argument(c, 0, "d")); }}, "(d: str) -> float"},
    {{"parse", [](Call& c) { return duration_value(c, duration_argument(c, 0, "d")); }}, "(d: str) -> str"},
    {{"is_valid", [](Call& c) { return Value::boolean(seconds_in(text_argument(c, 0, "d")).has_value()); }},
     "(d: str) -> bool"},
    {{"add", [](Call& c) { return combined_durations(c, 1); }}, "(a: str, b: str) -> str"},
    {{"sub", [](Call& c) { return combined_durations(c, -1); }}, "(a: str, b: str) -> str"},
    {{"add_to_datetime", [](Call& c) { return shifted_datetime(c, 1); }}, "(dt: str, d: str) -> str"},
    {{"sub_from_datetime", [](Call& c) { return shifted_datetime(c, -1); }}, "(dt: str, d: str) -> str"},
});

}  // namespace

Table duration_module() { return kDurationModule; }

}  // namespace crosscheck::kcl::stdlib
