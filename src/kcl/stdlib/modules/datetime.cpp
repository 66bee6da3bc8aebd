#include <fmt/core.h>
#include <re2/re2.h>

#include <array>
#include <cmath>
#include <ctime>

#include "base/calendar.h"
#include "base/moment.h"
#include "kcl/stdlib/arguments.h"
#include "kcl/stdlib/support/time_format.h"
#include "kcl/stdlib/tables.h"

namespace crosscheck::kcl::stdlib {
namespace {

/// In the user's zone only when the program may see their environment.
CalendarTime in_local_zone(const Call& call, const CalendarTime& utc) {
  if (!call.runtime.settings().sandbox.trusted) return utc;
  const std::time_t seconds = utc.unix_seconds();
  std::tm local{};
  localtime_r(&seconds, &local);
  return CalendarTime::from_unix(seconds, utc.nanosecond, static_cast<int>(local.tm_gmtoff));
}

Value formatted_now(Call& call, std::string_view function, std::string_view format) {
  Moment::note(function);
  return call.string(format_time(in_local_zone(call, CalendarTime::now()), format));
}

Value datetime_now(Call& call) {
  const std::optional<Value> given = call.arg(0, "format");
  const std::string_view format = given ? given->string_or_empty() : "%a %b %d %H:%M:%S %Y";
  call.runtime.spend(format.size());
  const Value ticks = call.arg(1, "ticks").value_or(Value());
  if (!ticks.is_number()) return formatted_now(call, "datetime.now", format);
  const double seconds = std::floor(ticks.as_number());
  const auto nanosecond = static_cast<int>(saturate((ticks.as_number() - seconds) * 1e9));
  return call.string(format_time(in_local_zone(call, CalendarTime::from_unix(saturate(seconds), nanosecond)), format));
}

Value datetime_ticks(Call& /*call*/) {
  Moment::note("datetime.ticks");
  return Value::floating(static_cast<double>(CalendarTime::now().unix_seconds()));
}

Value datetime_validate(Call& call) {
  return Value::boolean(matches_time_format(text_argument(call, 0, "date"), text_argument(call, 1, "format")));
}

Value is_rfc3339(Call& call) {
  return Value::boolean(CalendarTime::parse_rfc3339(text_argument(call, 0, "date")).has_value());
}

/// A date and time, or a duration.
Value is_iso8601(Call& call) {
  static const RE2 duration(fmt::format("P({0}Y)?({0}M)?({0}W)?({0}D)?(T({0}H)?({0}M)?({0}S)?)?", R"(\d+(\.\d+)?)"));
  const std::string_view text = text_argument(call, 0, "date");
  return Value::boolean(is_rfc3339(call).as_bool() ||
                        (text != "P" && !text.ends_with('T') && RE2::FullMatch({text.data(), text.size()}, duration)));
}

constexpr auto kDatetimeModule = std::to_array<LibraryEntry>({
    {{"now", datetime_now}, "(format?: str, ticks?: float) -> str", &Switches::library_of_0_12_5},
    {{"now", datetime_now}, "(format?: str) -> str"},
    {{"today", [](Call& c) { return formatted_now(c, "datetime.today", "%F %T.%s"); }}, "() -> str"},
    {{"date", [](Call& c) { return formatted_now(c, "datetime.date", "%F %T"); }}, "() -> str"},
    {{"ticks", datetime_ticks}, "() -> float"},
    {{"validate", datetime_validate}, "(date: str, format: str) -> bool"},
    {{"is_rfc3339", is_rfc3339}, "(date: str) -> bool", &Switches::library_of_0_12_5},
    {{"is_iso8601", is_iso8601}, "(date: str) -> bool", &Switches::library_of_0_12_5},
});

}  // namespace

Table datetime_module() { return kDatetimeModule; }

}  // namespace crosscheck::kcl::stdlib
