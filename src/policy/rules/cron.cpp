#include "policy/rules/cron.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/duration.h"
#include "base/text.h"
#include "policy/engine/pattern.h"

namespace crosscheck::policy {
namespace {

struct CronField {
  std::int64_t lowest;
  std::int64_t highest;
  std::string_view names;  ///< For the values from `lowest` up.
};

constexpr std::array<CronField, 5> kCronFields = {{{0, 59, ""},
                                                   {0, 23, ""},
                                                   {1, 31, ""},
                                                   {1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"},
                                                   {0, 6, "sun mon tue wed thu fri sat"}}};

std::optional<std::int64_t> cron_number(std::string_view text) {
  return parse_int(text.starts_with('+') ? text.substr(1) : text);
}

std::optional<std::int64_t> cron_value(std::string_view text, const CronField& field) {
  std::int64_t value = field.lowest;
  for (const std::string_view name : split(field.names, ' ')) {
    if (!name.empty() && equal_ignoring_case(name, text)) return value;
    ++value;
  }
  return cron_number(text);
}

/// range = ("*" | "?" | value ["-" value]) ["/" step]
bool is_cron_range(std::string_view text, const CronField& field) {
  const std::vector<std::string_view> stepped = split(text, '/');
  if (stepped.size() > 2 || (stepped.size() == 2 && cron_number(stepped[1]).value_or(0) <= 0)) return false;
  const std::vector<std::string_view> ends = split(stepped[0], '-');
  if (ends[0] == "*" || ends[0] == "?") return true;
  const std::optional<std::int64_t> first = cron_value(ends.front(), field);
  const std::optional<std::int64_t> last = cron_value(ends.back(), field);
  return ends.size() <= 2 && first && last && field.lowest <= *first && *first <= *last && *last <= field.highest;
}

std::string datree_field(std::string_view number, std::string_view or_else = {}) {
  return fmt::format(R"((?:(?:\*/)?(?:{0})(?:[,/-](?:{0}))*|\*{1}))", number, or_else);
}

}  // namespace

bool is_cron_schedule(std::string_view schedule) {
  constexpr std::string_view kEvery = "@every ";
  if (schedule.starts_with(kEvery)) return parse_duration(schedule.substr(kEvery.size())).has_value();
  for (const std::string_view name :
       {"@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"}) {
    if (schedule == name) return true;
  }
  const std::string spaced = replace_all(trim(schedule), "\t", " ");
  std::vector<std::string_view> fields = split(spaced, ' ');
  std::erase(fields, "");
  if (fields.size() != kCronFields.size()) return false;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    for (const std::string_view range : split(fields[i], ',')) {
      if (!range.empty() && !is_cron_range(range, kCronFields[i])) return false;
    }
  }
  return true;
}

bool is_cron_schedule_for_datree(std::string_view schedule) {
  static const Pattern kSchedule(
      fmt::format(R"(^{}\s+{}\s+{}\s+{}\s+{}\s*$|@(?:annually|yearly|monthly|weekly|daily|hourly|reboot))",
                  datree_field("[0-5]?[0-9]"), datree_field("2[0-3]|1?[0-9]|00"), datree_field("[1-9]|[12][0-9]|3[01]"),
                  datree_field("[1-9]|1[0-2]", "|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|des"),
                  datree_field("[0-6]", "|00|sun|mon|tue|wed|thu|fri|sat")));
  return kSchedule.matches(schedule);
}

}  // namespace crosscheck::policy
