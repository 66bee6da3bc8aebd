#include <fmt/core.h>

#include <algorithm>

#include "base/duration.h"
#include "base/text.h"
#include "gotemplate/sprig/time_layout.h"
#include "gotemplate/sprig/topics.h"
#include "gotemplate/template.h"

namespace crosscheck::gotemplate::sprig {
namespace {

constexpr std::int64_t kNanosPerSecond = 1'000'000'000;
/// What a Go duration can hold.
constexpr std::int64_t kMaxDurationSeconds = INT64_MAX / kNanosPerSecond;
constexpr CalendarTime kZeroTime{.year = 1};

Value time_value(const CalendarTime& time);
const CalendarTime* time_in(const Value& value);

CalendarTime in_utc(const CalendarTime& time) { return CalendarTime::from_unix(time.unix_seconds(), time.nanosecond); }

CalendarTime shifted(const CalendarTime& time, std::int64_t nanoseconds) {
  const std::int64_t fraction = time.nanosecond + nanoseconds % kNanosPerSecond + kNanosPerSecond;
  return CalendarTime::from_unix(time.unix_seconds() + nanoseconds / kNanosPerSecond + fraction / kNanosPerSecond - 1,
                                 static_cast<int>(fraction % kNanosPerSecond), time.offset);
}

class Time : public Object {
 public:
  explicit Time(const CalendarTime& shown) : time(shown) {}

  std::string type_name() const override { return "time.Time"; }
  std::string text() const override { return format_layout(time, "2006-01-02 15:04:05.999999999 -0700 MST"); }
  doc::Value to_document() const override { return format_layout(time, "2006-01-02T15:04:05.999999999Z07:00"); }

  std::optional<Value> member(std::string_view name, std::span<const Value> arguments) const override {
    std::optional<Value> result = arguments.empty() ? property(name) : method(name, arguments);
    if (!result)
      throw UnsupportedError(fmt::format("the method `{}` of a time is not built in with these arguments", name));
    return result;
  }

  CalendarTime time;

 private:
  std::optional<Value> property(std::string_view name) const {
    if (name == "Year") return Value::integer(time.year);
    if (name == "Month") return format_layout(time, "January");
    if (name == "Weekday") return format_layout(time, "Monday");
    if (name == "Day") return Value::integer(time.day);
    if (name == "YearDay") return Value::integer(time.day_of_year());
    if (name == "Hour") return Value::integer(time.hour);
    if (name == "Minute") return Value::integer(time.minute);
    if (name == "Second") return Value::integer(time.second);
    if (name == "Unix") return Value::int64(time.unix_seconds());
    if (name == "UnixMilli") return Value::int64(time.unix_seconds() * 1000 + time.nanosecond / 1'000'000);
    if (name == "UTC" || name == "Local") return time_value(in_utc(time));
    if (name == "IsZero") return time.unix_seconds() == kZeroTime.unix_seconds();
    return name == "String" ? std::optional<Value>(text()) : std::nullopt;
  }

  std::optional<Value> method(std::string_view name, std::span<const Value> arguments) const {
    if (name == "Format" && arguments[0].is_string()) return format_layout(time, arguments[0].str());
    if (name == "Add" && arguments[0].is_int()) return time_value(shifted(time, arguments[0].as_int()));
    if (name == "AddDate" && arguments.size() == 3) {
      const auto amount = [&](std::size_t i) {
        return static_cast<int>(std::clamp<std::int64_t>(arguments[i].as_int(), -100'000'000, 100'000'000));
      };
      CalendarTime later = time;
      later.year += amount(0);
      later.month += amount(1);
      later.day += amount(2);
      return time_value(shifted(later, 0));
    }
    const CalendarTime* other = time_in(arguments[0]);
    if (other == nullptr || (name != "Before" && name != "After" && name != "Equal")) return std::nullopt;
    const std::pair mine(time.unix_seconds(), time.nanosecond);
    const std::pair theirs(other->unix_seconds(), other->nanosecond);
    return name == "Before" ? mine < theirs : name == "After" ? mine > theirs : mine == theirs;
  }
};

Value time_value(const CalendarTime& time) { return Value::object(std::make_shared<Time>(time)); }

const CalendarTime* time_in(const Value& value) {
  const auto* time = dynamic_cast<const Time*>(value.as_object());
  return time != nullptr ? &time->time : nullptr;
}

/// Sprig takes anything but a time or an integer for the present.
CalendarTime time_or_now(const Value& value) {
  if (const CalendarTime* time = time_in(value)) return *time;
  return value.is_int() ? CalendarTime::from_unix(value.as_int()) : CalendarTime::now();
}

/// A function's container keeps UTC.
Value format_in_zone(std::string_view layout, const Value& time, std::string_view zone = "") {
  if (!zone.empty() && zone != "UTC" && zone != "Local" && zone != "Etc/UTC") {
    throw UnsupportedError(fmt::format("the time zone `{}` is not built in; only UTC is", zone));
  }
  return format_layout(in_utc(time_or_now(time)), layout);
}

Value modify_date(Call& call, bool must) {
  std::string why;
  const std::optional<std::chrono::nanoseconds> shift = parse_duration(call.str(0), &why);
  if (!shift && must) throw Error(why);
  return shift ? time_value(shifted(*time_in(call[1]), shift->count())) : call[1];
}

Value parse_date(Call& call, bool must) {
  const std::optional<CalendarTime> time = parse_layout(call.str(1), call.str(0));
  if (!time && must) throw Error(fmt::format(R"(cannot parse "{}" as "{}")", call.str(1), call.str(0)));
  return time_value(time.value_or(kZeroTime));
}

std::chrono::nanoseconds whole_seconds(std::int64_t seconds) {
  return std::chrono::seconds(std::clamp(seconds, -kMaxDurationSeconds, kMaxDurationSeconds));
}

std::chrono::nanoseconds time_since(const Value& time) {
  return whole_seconds(CalendarTime::now().unix_seconds() - time_or_now(time).unix_seconds());
}

/// Sprig reads an `int`, such as a number written in the template, as 0.
std::int64_t int64_only(const Value& value) { return value.int_type() == IntType::kInt64 ? value.as_int() : 0; }

Value duration_of_seconds(Call& call) {
  return format_duration(whole_seconds(parse_int(call.str(0)).value_or(int64_only(call[0]))));
}

Value rounded_duration(Call& call) {
  const std::chrono::nanoseconds duration =
      time_in(call[0]) != nullptr ? time_since(call[0])
                                  : parse_duration(call.str(0)).value_or(std::chrono::nanoseconds(int64_only(call[0])));
  const std::int64_t size = std::abs(std::max(duration.count(), -INT64_MAX));
  for (const auto& [suffix, seconds] :
       {std::pair("y", 365 * 86400), {"mo", 30 * 86400}, {"d", 86400}, {"h", 3600}, {"m", 60}, {"s", 1}}) {
    if (size > seconds * kNanosPerSecond) return std::to_string(size / kNanosPerSecond / seconds) + suffix;
  }
  return "0s";
}

}  // namespace

void add_dates(Functions& functions) {
  const std::initializer_list<Definition> definitions = {
      {"now", "", [](Call&) { return time_value(CalendarTime::now()); }},
      {"date", "sa", [](Call& c) -> Value { return format_in_zone(c.str(0), c[1]); }},
      {"dateInZone", "sas", [](Call& c) -> Value { return format_in_zone(c.str(0), c[1], c.str(2)); }, "date_in_zone"},
      {"htmlDate", "a", [](Call& c) -> Value { return format_in_zone("2006-01-02", c[0]); }},
      {"htmlDateInZone", "as", [](Call& c) -> Value { return format_in_zone("2006-01-02", c[0], c.str(1)); }},
      {"dateModify", "st", [](Call& c) -> Value { return modify_date(c, false); }, "date_modify"},
      {"mustDateModify", "st", [](Call& c) -> Value { return modify_date(c, true); }, "must_date_modify"},
      {"toDate", "ss", [](Call& c) -> Value { return parse_date(c, false); }},
      {"mustToDate", "ss", [](Call& c) -> Value { return parse_date(c, true); }},
      {"unixEpoch", "t", [](Call& c) -> Value { return std::to_string(time_in(c[0])->unix_seconds()); }},
      {"ago", "a", [](Call& c) -> Value { return format_duration(time_since(c[0])); }},
      {"duration", "a", duration_of_seconds},
      {"durationRound", "a", rounded_duration},
  };
  add(functions, definitions);
}

}  // namespace crosscheck::gotemplate::sprig
