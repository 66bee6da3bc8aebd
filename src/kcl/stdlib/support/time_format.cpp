#include "kcl/stdlib/support/time_format.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "base/text.h"
#include "kcl/eval/runtime_error.h"
#include "kcl/output/plan.h"

namespace crosscheck::kcl::stdlib {
namespace {

constexpr std::string_view kTimeDigits = "0123456789";
constexpr std::string_view kTimeSpaces = " \t\n\r\f\v";

/// A specifier such as `%.3f`, or one literal character.
struct TimeItem {
  char letter = 0;
  std::string_view modifier;
  bool literal = false;
};

struct TimeField {
  char letter;
  /// The letter of the field that it is a spelling of.
  char same_as;
  std::size_t width;
  char padding;
  std::int64_t least;
  std::int64_t most;
};

constexpr auto kTimeFields = std::to_array<TimeField>({
    {'Y', 'Y', 4, '0', -262143, 262142},
    {'G', 'G', 4, '0', -262143, 262142},
    {'C', 'C', 2, '0', 0, 99},
    {'y', 'y', 2, '0', 0, 99},
    {'g', 'g', 2, '0', 0, 99},
    {'q', 'q', 1, '0', 1, 4},
    {'m', 'm', 2, '0', 1, 12},
    {'d', 'd', 2, '0', 1, 31},
    {'e', 'd', 2, ' ', 1, 31},
    {'j', 'j', 3, '0', 1, 366},
    {'w', 'w', 1, '0', 0, 6},
    {'u', 'u', 1, '0', 1, 7},
    {'U', 'U', 2, '0', 0, 53},
    {'W', 'W', 2, '0', 0, 53},
    {'V', 'V', 2, '0', 1, 53},
    {'H', 'H', 2, '0', 0, 23},
    {'k', 'H', 2, ' ', 0, 23},
    {'I', 'I', 2, '0', 1, 12},
    {'l', 'I', 2, ' ', 1, 12},
    {'M', 'M', 2, '0', 0, 59},
    {'S', 'S', 2, '0', 0, 60},
    {'f', 'f', 9, '0', 0, 999'999'999},
    {'s', 's', 1, '0', 0, 8'210'266'876'799},
});

const TimeField* time_field(const TimeItem& item) {
  if (item.modifier.find_first_not_of("-_0") != std::string_view::npos) return nullptr;
  const auto* field =
      std::find_if(kTimeFields.begin(), kTimeFields.end(), [&](const TimeField& f) { return f.letter == item.letter; });
  return field != kTimeFields.end() ? field : nullptr;
}

std::string_view time_shorthand(char letter) {
  switch (letter) {
    case 'D':
    case 'x':
      return "%m/%d/%y";
    case 'F':
      return "%Y-%m-%d";
    case 'v':
      return "%e-%b-%Y";
    case 'R':
      return "%H:%M";
    case 'T':
    case 'X':
      return "%H:%M:%S";
    case 'r':
      return "%I:%M:%S %p";
    case 'c':
      return "%a %b %e %T %Y";
    case 'h':
      return "%b";
    case 't':
      return "\t";
    case 'n':
      return "\n";
    default:
      return "";
  }
}

void add_time_items(std::vector<TimeItem>& items, std::string_view format) {
  for (std::size_t i = 0; i < format.size(); ++i) {
    check_output_size(items.size() * sizeof(TimeItem));
    if (format[i] != '%') {
      items.push_back({format[i], {}, true});
      continue;
    }
    const std::size_t start = i + 1;
    i = std::min(format.find_first_not_of("-_0.:#369", start), format.size());
    const char letter = i < format.size() ? format[i] : '\0';
    if (!time_shorthand(letter).empty()) {
      add_time_items(items, time_shorthand(letter));
    } else {
      items.push_back({letter, format.substr(start, i - start), letter == '%'});
    }
  }
}

std::int64_t time_field_value(const CalendarTime& time, char letter) {
  const int days_after_monday = (time.weekday() + 6) % 7;
  // An ISO week belongs to the year of its Thursday.
  const CalendarTime thursday =
      CalendarTime::from_unix(CalendarTime{time.year, time.month, time.day + 3 - days_after_monday}.unix_seconds());
  switch (letter) {
    case 'Y':
      return time.year;
    case 'C':
      return time.year / 100;
    case 'y':
      return time.year % 100;
    case 'G':
      return thursday.year;
    case 'g':
      return thursday.year % 100;
    case 'V':
      return (thursday.day_of_year() + 6) / 7;
    case 'q':
      return (time.month + 2) / 3;
    case 'm':
      return time.month;
    case 'd':
      return time.day;
    case 'j':
      return time.day_of_year();
    case 'w':
      return time.weekday();
    case 'u':
      return days_after_monday + 1;
    case 'U':
      return (time.day_of_year() + 6 - time.weekday()) / 7;
    case 'W':
      return (time.day_of_year() + 6 - days_after_monday) / 7;
    case 'H':
      return time.hour;
    case 'I':
      return (time.hour + 11) % 12 + 1;
    case 'M':
      return time.minute;
    case 'S':
      return time.second;
    case 'f':
      return time.nanosecond;
    default:
      return time.unix_seconds();
  }
}

/// `%.f` has as many groups of three digits as it needs; `%.3f` and `%3f` have that many digits.
std::string fraction_text(int nanosecond, std::string_view modifier) {
  std::string digits = fmt::format("{:09}", nanosecond);
  if (modifier == ".") {
    while (digits.ends_with("000")) digits.resize(digits.size() - 3);
    return digits.empty() ? "" : "." + digits;
  }
  return (modifier[0] == '.' ? "." : "") + digits.substr(0, static_cast<std::size_t>(modifier.back() - '0'));
}

std::string time_item_text(const CalendarTime& time, const TimeItem& item) {
  if (item.literal) return {item.letter};
  if (const TimeField* field = time_field(item)) {
    const char padding = item.modifier == "_" ? ' ' : item.modifier == "0" ? '0' : field->padding;
    const std::string digits = std::to_string(time_field_value(time, field->same_as));
    const bool padded = item.modifier != "-" && digits.size() < field->width;
    return std::string(padded ? field->width - digits.size() : 0, padding) + digits;
  }
  const std::string_view month = kMonthNames.at(static_cast<std::size_t>(time.month - 1));
  const std::string_view weekday = kWeekdayNames.at(static_cast<std::size_t>(time.weekday()));
  switch (item.letter) {
    case 'b':
      return std::string(month.substr(0, 3));
    case 'B':
      return std::string(month);
    case 'a':
      return std::string(weekday.substr(0, 3));
    case 'A':
      return std::string(weekday);
    case 'p':
      return time.hour < 12 ? "AM" : "PM";
    case 'P':
      return time.hour < 12 ? "am" : "pm";
    case 'f':
      return fraction_text(time.nanosecond, item.modifier);
    case 'Z':
      return time.offset_text(":");
    case '+':
      return format_time(time, "%FT%T%.f%:z");
    case 'z':
      if (item.modifier == ":::") return time.offset_text("").substr(0, 3);
      return time.offset_text(item.modifier.substr(0, 1)) + (item.modifier == "::" ? ":00" : "");
    default:
      fail(fmt::format("%{}{} is not a specifier of a date format", item.modifier, item.letter));
  }
}

class TimeMatcher {
 public:
  explicit TimeMatcher(std::string_view text) : rest_(text) {}

  bool matches(std::string_view format) {
    return read_all(format) && rest_.empty() && (has('s') || has_date() || has_time());
  }

 private:
  bool read_all(std::string_view format) {
    std::vector<TimeItem> items;
    add_time_items(items, format);
    return std::all_of(items.begin(), items.end(), [&](const TimeItem& item) { return read(item); });
  }

  std::string_view take_run(std::string_view set, std::size_t most = std::string_view::npos) {
    const std::string_view run = rest_.substr(0, std::min(rest_.find_first_not_of(set), most));
    rest_.remove_prefix(run.size());
    return run;
  }

  bool take_word(std::string_view word) {
    if (!equal_ignoring_case(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  bool has(char letter) const { return fields_.contains(letter); }
  int get(char letter) const { return static_cast<int>(fields_.at(letter)); }
  /// A field may be given twice only with one value.
  bool set(char letter, std::int64_t value) { return fields_.emplace(letter, value).first->second == value; }

  bool read(const TimeItem& item) {
    if (item.literal) {
      if (kTimeSpaces.find(item.letter) == std::string_view::npos) return !take_run({&item.letter, 1}, 1).empty();
      take_run(kTimeSpaces);
      return true;
    }
    if (const TimeField* field = time_field(item)) return read_number(*field);
    switch (item.letter) {
      case 'b':
      case 'B':
        return read_name(kMonthNames, item.letter == 'B', 'm', 1);
      case 'a':
      case 'A':
        return read_name(kWeekdayNames, item.letter == 'A', 'w', 0);
      case 'p':
      case 'P':
        return take_word("am") ? set('p', 0) : take_word("pm") && set('p', 1);
      case 'f':
        return read_fraction(item.modifier);
      case 'z':
        return read_offset(item.modifier == "#");
      case 'Z':
        rest_.remove_prefix(std::min(rest_.find_first_of(kTimeSpaces), rest_.size()));
        return true;
      case '+':
        return read_all("%F") && !take_run("Tt ", 1).empty() && read_all("%T%.f ") &&
               (take_word("z") || take_word("utc") || read_offset(false));
      default:
        return false;
    }
  }

  bool read_number(const TimeField& field) {
    take_run(kTimeSpaces);
    const std::string_view sign = take_run("+-", field.least < 0 ? 1 : 0);
    const bool any_width = !sign.empty() || field.letter == 's';
    std::optional<std::int64_t> value = parse_int(take_run(kTimeDigits, any_width ? rest_.size() : field.width));
    if (value && sign == "-") value = -*value;
    return value && *value >= field.least && *value <= field.most && set(field.same_as, *value);
  }

  bool read_name(std::span<const std::string_view> names, bool may_be_long, char letter, std::int64_t value) {
    for (const std::string_view name : names) {
      if ((may_be_long && take_word(name)) || take_word(name.substr(0, 3))) return set(letter, value);
      ++value;
    }
    return false;
  }

  bool read_fraction(std::string_view modifier) {
    if (modifier[0] == '.' && !take_word(".")) return true;
    if (modifier == ".") return !take_run(kTimeDigits).empty();
    const auto size = static_cast<std::size_t>(modifier.back() - '0');
    return take_run(kTimeDigits, size).size() == size;
  }

  bool read_offset(bool lenient) {
    take_run(kTimeSpaces);
    if (lenient && take_word("z")) return true;
    if (take_run("+-", 1).empty() || take_run(kTimeDigits, 2).size() != 2) return false;
    take_run(": ");
    const std::string_view minutes = take_run(kTimeDigits, 2);
    return minutes.size() == 2 ? minutes[0] < '6' : lenient && minutes.empty();
  }

  bool has_time() const {
    if (!has('M') || (has('f') && !has('S'))) return false;
    return has('H') || (has('I') && has('p'));
  }

  bool agrees_with(const CalendarTime& date) const {
    return date.has_valid_date() && std::all_of(fields_.begin(), fields_.end(), [&](const auto& field) {
             return std::string_view("YCyGgVqmdjwuUW").find(field.first) == std::string_view::npos ||
                    time_field_value(date, field.first) == field.second;
           });
  }

  bool has_date() const {
    if (!has('Y') && !has('y') && !has('G')) return false;
    const int year = has('Y')   ? get('Y')
                     : has('G') ? get('G')
                                : get('y') + (has('C')        ? get('C') * 100
                                              : get('y') < 70 ? 2000
                                                              : 1900);
    if (!has('G') && has('m') && has('d')) return agrees_with({year, get('m'), get('d')});
    if (!has('j') && !((has('U') || has('W') || has('V')) && (has('w') || has('u')))) return false;
    for (int day = -3; day <= 370; ++day) {
      if (agrees_with(CalendarTime::from_unix(CalendarTime{year, 1, day}.unix_seconds()))) return true;
    }
    return false;
  }

  std::string_view rest_;
  std::map<char, std::int64_t> fields_;
};

}  // namespace

std::string format_time(const CalendarTime& time, std::string_view format) {
  std::vector<TimeItem> items;
  add_time_items(items, format);
  std::string text;
  for (const TimeItem& item : items) text += time_item_text(time, item);
  return text;
}

bool matches_time_format(std::string_view text, std::string_view format) { return TimeMatcher(text).matches(format); }

}  // namespace crosscheck::kcl::stdlib
