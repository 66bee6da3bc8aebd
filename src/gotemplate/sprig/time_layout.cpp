#include "gotemplate/sprig/time_layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/text.h"

namespace crosscheck::gotemplate::sprig {
namespace {

constexpr std::string_view kDecimalDigits = "0123456789";

/// Each is listed before any that it starts with.
constexpr auto kLayoutElements =
    std::to_array<std::string_view>({"January", "Jan", "Monday", "Mon",   "MST", "2006",   "002",   "01", "02", "03",
                                     "04",      "05",  "06",     "15",    "1",   "2",      "_2",    "3",  "4",  "5",
                                     "PM",      "pm",  "-07:00", "-0700", "-07", "Z07:00", "Z0700", "Z07"});

bool is_fraction(std::string_view element) { return element.size() > 1 && (element[0] == '.' || element[0] == ','); }
bool is_offset(std::string_view element) { return element.size() > 2 && element.substr(1, 2) == "07"; }

/// Takes an element, or else one literal character.
std::string_view take_element(std::string_view& layout) {
  std::size_t size = 1;
  if (is_fraction(layout) && (layout[1] == '0' || layout[1] == '9')) {
    const std::size_t end = std::min(layout.find_first_not_of(layout[1], 1), layout.size());
    if (layout.find_first_of(kDecimalDigits, end) != end) size = end;
  } else if (!layout.starts_with("_2006")) {
    const auto* found = std::find_if(kLayoutElements.begin(), kLayoutElements.end(),
                                     [&](std::string_view element) { return layout.starts_with(element); });
    if (found != kLayoutElements.end()) size = found->size();
    // `Month` and `Janet` are words.
    if (size == 3 && (layout[1] == 'a' || layout[1] == 'o') && layout.size() > 3 && layout[3] >= 'a' &&
        layout[3] <= 'z')
      size = 1;
  }
  const std::string_view element = layout.substr(0, size);
  layout.remove_prefix(size);
  return element;
}

/// The field that a numeric element other than a year stands for, or null.
int CalendarTime::*numeric_field(std::string_view element) {
  if (element == "15") return &CalendarTime::hour;
  if (element.size() == 2 && (element[0] == '0' || element[0] == '_')) element.remove_prefix(1);
  if (element.size() != 1 || element[0] < '1' || element[0] > '5') return nullptr;
  return std::array{&CalendarTime::month, &CalendarTime::day, &CalendarTime::hour, &CalendarTime::minute,
                    &CalendarTime::second}
      .at(static_cast<std::size_t>(element[0] - '1'));
}

std::string element_text(const CalendarTime& time, std::string_view element) {
  if (const auto field = numeric_field(element)) {
    const int value = element.ends_with('3') ? (time.hour + 11) % 12 + 1 : time.*field;
    return element.size() == 1 ? std::to_string(value)
           : element[0] == '_' ? fmt::format("{:2}", value)
                               : fmt::format("{:02}", value);
  }
  if (is_fraction(element)) {
    std::string text = element[0] + fmt::format("{:09}", time.nanosecond).substr(0, element.size() - 1);
    if (element[1] == '9') text.resize(text.find_last_not_of('0') + 1);
    return text.size() > 1 ? text : "";
  }
  if (is_offset(element)) {
    if (element[0] == 'Z' && time.offset == 0) return "Z";
    return time.offset_text(has_substring(element, ":") ? ":" : "").substr(0, element.size());
  }
  const std::size_t name_size = element.size() == 3 ? 3 : std::string_view::npos;
  if (element.starts_with("Jan"))
    return std::string(kMonthNames.at(static_cast<std::size_t>(time.month - 1)).substr(0, name_size));
  if (element.starts_with("Mon"))
    return std::string(kWeekdayNames.at(static_cast<std::size_t>(time.weekday())).substr(0, name_size));
  if (element == "2006") return fmt::format("{:04}", time.year);
  if (element == "06") return fmt::format("{:02}", time.year % 100);
  if (element == "002") return fmt::format("{:03}", time.day_of_year());
  if (element == "MST") return time.offset == 0 ? "UTC" : time.offset_text("");
  if (time.hour < 12 && (element == "PM" || element == "pm")) return element == "PM" ? "AM" : "am";
  return std::string(element);
}

class LayoutReader {
 public:
  explicit LayoutReader(std::string_view text) : rest_(text) {}

  std::optional<CalendarTime> read(std::string_view layout) {
    while (!layout.empty()) {
      const std::string_view element = take_element(layout);
      if (!read_element(element)) return std::nullopt;
      if (numeric_field(element) == &CalendarTime::second && !is_fraction(layout)) read_fraction();
    }
    if (afternoon_) time_.hour = time_.hour % 12 + (*afternoon_ ? 12 : 0);
    const bool valid = time_.has_valid_date() && time_.hour < 24 && time_.minute < 60 && time_.second < 60;
    return valid && rest_.empty() ? std::optional(time_) : std::nullopt;
  }

 private:
  std::string_view take_run(std::string_view set, std::size_t most) {
    const std::string_view run = rest_.substr(0, std::min(rest_.substr(0, most).find_first_not_of(set), most));
    rest_.remove_prefix(run.size());
    return run;
  }

  bool take(std::string_view word) {
    if (!equal_ignoring_case(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  bool read_number(int& target, std::size_t least, std::size_t most) {
    const std::string_view digits = take_run(kDecimalDigits, most);
    target = static_cast<int>(parse_int(digits).value_or(0));
    return digits.size() >= least;
  }

  /// From 1; 0 when there is none.
  int read_name(std::span<const std::string_view> names, bool is_short) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (take(is_short ? names[i].substr(0, 3) : names[i])) return static_cast<int>(i) + 1;
    }
    return 0;
  }

  std::size_t read_fraction() {
    if (!is_fraction(rest_) || rest_.find_first_of(kDecimalDigits) != 1) return 0;
    rest_.remove_prefix(1);
    const std::string_view digits = take_run(kDecimalDigits, rest_.size());
    time_.nanosecond = static_cast<int>(*parse_int(fmt::format("{:0<9.9}", digits)));
    return digits.size();
  }

  bool read_offset(std::string_view element) {
    if (element[0] == 'Z' && take("Z")) return true;
    const std::string_view sign = take_run("+-", 1);
    int hours = 0;
    int minutes = 0;
    const bool valid = !sign.empty() && read_number(hours, 2, 2) && (!has_substring(element, ":") || take(":")) &&
                       (element.size() == 3 || read_number(minutes, 2, 2));
    time_.offset = (hours * 60 + minutes) * (sign == "-" ? -60 : 60);
    return valid;
  }

  bool read_element(std::string_view element) {
    if (element == "_2") take(" ");
    if (const auto field = numeric_field(element)) return read_number(time_.*field, element[0] == '0' ? 2 : 1, 2);
    if (is_fraction(element)) return read_fraction() + 1 == element.size() || element[1] == '9';
    if (is_offset(element)) return read_offset(element);
    if (element.starts_with("Mon")) return read_name(kWeekdayNames, element.size() == 3) != 0;
    if (element == "2006") return read_number(time_.year, 4, 4);
    if (element == "MST") return take_run("ABCDEFGHIJKLMNOPQRSTUVWXYZ", 5).size() >= 3;
    if (element == " ") return !take_run(" ", rest_.size()).empty();
    if (element.starts_with("Jan")) {
      time_.month = read_name(kMonthNames, element.size() == 3);
    } else if (element == "06") {
      if (!read_number(time_.year, 2, 2)) return false;
      time_.year += time_.year >= 69 ? 1900 : 2000;
    } else if (element == "PM" || element == "pm") {
      afternoon_ = take("pm");
      return *afternoon_ || take("am");
    } else {
      return !take_run(element, 1).empty();
    }
    return true;
  }

  std::string_view rest_;
  CalendarTime time_{.year = 0};
  std::optional<bool> afternoon_;
};

}  // namespace

std::string format_layout(const CalendarTime& time, std::string_view layout) {
  std::string text;
  while (!layout.empty()) text += element_text(time, take_element(layout));
  return text;
}

std::optional<CalendarTime> parse_layout(std::string_view text, std::string_view layout) {
  return LayoutReader(text).read(layout);
}

}  // namespace crosscheck::gotemplate::sprig
