#include <fmt/core.h>

#include <limits>

#include <functional>

#include "base/calendar.h"
#include "cel/formats/time_zone.h"
#include "cel/library/library.h"

namespace crosscheck::cel {
namespace {

constexpr int64_t kNanosPerMillisecond = 1'000'000;

Value shift_time(Timestamp time, int64_t nanoseconds, int64_t sign) {
  const int64_t nanos = time.nanos + sign * (nanoseconds % kNanosPerSecond) + kNanosPerSecond;
  return Value::timestamp({time.seconds + sign * (nanoseconds / kNanosPerSecond) + nanos / kNanosPerSecond - 1,
                           static_cast<int32_t>(nanos % kNanosPerSecond)});
}

Value time_between(const Call& call) {
  const Timestamp later = call[0].as_timestamp();
  const Timestamp earlier = call[1].as_timestamp();
  int64_t nanoseconds = 0;
  if (__builtin_mul_overflow(later.seconds - earlier.seconds, kNanosPerSecond, &nanoseconds) ||
      __builtin_add_overflow(nanoseconds, later.nanos - earlier.nanos, &nanoseconds)) {
    return Value::error("integer overflow");
  }
  return Value::duration(nanoseconds);
}

template <auto Part, int Shift = 0>
Value calendar_part(const Call& call) {
  const int64_t seconds = call[0].as_timestamp().seconds;
  const std::optional<int64_t> offset = call.size() == 2 ? zone_offset(call[1].text(), seconds) : 0;
  if (!offset) return Value::error(fmt::format("unknown time zone {}", call[1].text()));
  return Value::integer(std::invoke(Part, CalendarTime::from_unix(seconds + *offset)) + Shift);
}

template <int64_t Unit>
Value duration_in(const Call& call) {
  return Value::integer(call[0].as_int() / Unit);
}

}  // namespace

void add_time(Library& library) {
  library.add("_+_(timestamp,duration) timestamp",
              [](const Call& call) { return shift_time(call[0].as_timestamp(), call[1].as_int(), 1); });
  library.add("_+_(duration,timestamp) timestamp",
              [](const Call& call) { return shift_time(call[1].as_timestamp(), call[0].as_int(), 1); });
  library.add("_-_(timestamp,duration) timestamp",
              [](const Call& call) { return shift_time(call[0].as_timestamp(), call[1].as_int(), -1); });
  library.add("_-_(timestamp,timestamp) duration", time_between);

  const std::initializer_list<std::string_view> zone = {"", "string"};
  library.add_each(zone, "timestamp::getFullYear($) int", calendar_part<&CalendarTime::year>);
  library.add_each(zone, "timestamp::getMonth($) int", calendar_part<&CalendarTime::month, -1>);
  library.add_each(zone, "timestamp::getDayOfYear($) int", calendar_part<&CalendarTime::day_of_year, -1>);
  library.add_each(zone, "timestamp::getDate($) int", calendar_part<&CalendarTime::day>);
  library.add_each(zone, "timestamp::getDayOfMonth($) int", calendar_part<&CalendarTime::day, -1>);
  library.add_each(zone, "timestamp::getDayOfWeek($) int", calendar_part<&CalendarTime::weekday>);
  library.add_each(zone, "timestamp::getHours($) int", calendar_part<&CalendarTime::hour>);
  library.add_each(zone, "timestamp::getMinutes($) int", calendar_part<&CalendarTime::minute>);
  library.add_each(zone, "timestamp::getSeconds($) int", calendar_part<&CalendarTime::second>);
  library.add_each(zone, "timestamp::getMilliseconds($) int", [](const Call& call) {
    return Value::integer(call[0].as_timestamp().nanos / kNanosPerMillisecond);
  });

  library.add("duration::getHours() int", duration_in<3600 * kNanosPerSecond>);
  library.add("duration::getMinutes() int", duration_in<60 * kNanosPerSecond>);
  library.add("duration::getSeconds() int", duration_in<kNanosPerSecond>);
  library.add("duration::getMilliseconds() int", [](const Call& call) {
    // cel-go gives the whole duration; the language definition, the part after the second.
    const int64_t total = call[0].as_int() / kNanosPerMillisecond;
    return Value::integer(call.dialect == Dialect::kKubernetes ? total : total % 1000);
  });
}

}  // namespace crosscheck::cel
