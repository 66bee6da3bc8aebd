#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/regex_cost.h"
#include "base/search.h"
#include "base/text.h"
#include "base/unicode.h"
#include "cel/library/library.h"

namespace crosscheck::cel {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

Value copied(std::string_view text) { return Value::string(std::string(text)); }

/// Where the character at `index` starts: the size for one past the last, and `kNowhere` beyond that.
size_t byte_offset(std::string_view text, int64_t index) {
  size_t position = 0;
  for (; index > 0 && position < text.size(); --index) next_code_point(text, position);
  return index == 0 ? position : kNowhere;
}

size_t after_character(std::string_view text, size_t position) {
  if (position == text.size()) return position + 1;
  next_code_point(text, position);
  return position;
}

Value out_of_range(const Value& index) { return Value::error(fmt::format("index out of range: {}", index.as_int())); }

void limit_growth(const std::string& text) {
  if (text.size() > kMaxStringBytes) throw Unsupported{"the expression builds a string of more than 16 MiB"};
}

void limit_length(const std::vector<Value>& items) {
  if (items.size() > kMaxValueElements) throw Unsupported{"the expression builds a value that is too large"};
}

Value char_at(const Call& call) {
  const std::string_view text = call[0].text();
  const size_t start = byte_offset(text, call[1].as_int());
  return start == kNowhere ? out_of_range(call[1]) : copied(text.substr(start, after_character(text, start) - start));
}

template <bool Last>
Value string_index_of(const Call& call) {
  const std::string_view text = call[0].text();
  size_t from = Last ? text.size() : 0;
  if (call.size() == 3) from = byte_offset(text, call[2].as_int());
  if (from == kNowhere) {
    // The language definition makes an offset past the end an error; cel-go finds nothing there.
    if (call[2].as_int() < 0 || call.dialect == Dialect::kStandard) return out_of_range(call[2]);
    return Value::integer(call[1].text().empty() ? static_cast<int64_t>(call[0].size()) : -1);
  }
  const size_t found = Last ? find_last_text(text, call[1].text(), from) : find_text(text, call[1].text(), from);
  return Value::integer(found == kNowhere ? -1 : static_cast<int64_t>(count_code_points(text.substr(0, found))));
}

Value substring(const Call& call) {
  const std::string_view text = call[0].text();
  const size_t start = byte_offset(text, call[1].as_int());
  const size_t end = call.size() == 3 ? byte_offset(text, call[2].as_int()) : text.size();
  if (start == kNowhere || end == kNowhere) return out_of_range(call[start == kNowhere ? 1 : 2]);
  return start > end ? Value::error("invalid substring range") : copied(text.substr(start, end - start));
}

Value replace_text(const Call& call) {
  const std::string_view text = call[0].text();
  const std::string_view old = call[1].text();
  std::string result;
  size_t copied_to = 0;
  size_t found = find_text(text, old);
  for (int64_t left = call.size() == 4 ? std::max<int64_t>(call[3].as_int(), -1) : -1; left != 0 && found != kNowhere;
       --left) {
    result.append(text.substr(copied_to, found - copied_to)).append(call[2].text());
    limit_growth(result);
    copied_to = found + old.size();
    found = find_text(text, old, old.empty() ? after_character(text, found) : copied_to);
  }
  return Value::string(result.append(text.substr(copied_to)));
}

Value split_text(const Call& call) {
  std::string_view rest = call[0].text();
  const std::string_view separator = call[1].text();
  int64_t left = call.size() == 3 ? std::max<int64_t>(call[2].as_int(), -1) : -1;
  std::vector<Value> pieces;
  if (left == 0 || (rest.empty() && separator.empty())) return Value::list(pieces);
  for (; left != 1; --left) {
    const size_t found = separator.empty() ? after_character(rest, 0) : find_text(rest, separator);
    if (found >= rest.size()) break;
    limit_length(pieces);
    pieces.push_back(copied(rest.substr(0, found)));
    rest.remove_prefix(found + separator.size());
  }
  pieces.push_back(copied(rest));
  return Value::list(std::move(pieces));
}

Value join_text(const Call& call) {
  const List& items = call[0].as_list();
  std::string result;
  for (size_t i = 0; i < items.size(); ++i) {
    const Value item = items.at(i);
    if (!item.is(Kind::kString)) return Value::error("join: invalid input");
    result.append(i > 0 && call.size() == 2 ? call[1].text() : "").append(item.text());
    limit_growth(result);
  }
  return Value::string(std::move(result));
}

bool is_unicode_space(char32_t c) {
  return (c >= 0x09 && c <= 0x0D) || (c >= 0x2000 && c <= 0x200A) ||
         std::u32string_view(U" \u0085\u00A0\u1680\u2028\u2029\u202F\u205F\u3000").find(c) != kNowhere;
}

Value trim_text(const Call& call) {
  const std::string_view text = call[0].text();
  size_t start = kNowhere;
  size_t end = 0;
  for (size_t position = 0; position < text.size();) {
    const size_t before = position;
    if (is_unicode_space(next_code_point(text, position))) continue;
    start = std::min(start, before);
    end = position;
  }
  return copied(start == kNowhere ? "" : text.substr(start, end - start));
}

Value reverse_text(const Call& call) {
  const std::string_view text = call[0].text();
  std::string result(text);
  for (size_t start = 0; start < text.size();) {
    const size_t end = after_character(text, start);
    result.replace(text.size() - end, end - start, text.substr(start, end - start));
    start = end;
  }
  return Value::string(std::move(result));
}

Value quote_text(const Call& call) {
  constexpr std::string_view kSpecial = "\a\b\f\n\r\t\v\\\"";
  constexpr std::string_view kEscapes = "abfnrtv\\\"";
  std::string result = "\"";
  for (const char c : call[0].text()) {
    const size_t special = kSpecial.find(c);
    if (special != kNowhere) result += '\\';
    result += special != kNowhere ? kEscapes[special] : c;
  }
  return Value::string(result + "\"");
}

/// Up to `limit` matches (all if negative) as a list, by Go's rules for empty ones; or an error.
Value find_matches(const Call& call, int64_t limit) {
  const RE2& pattern = *call.pattern;
  if (!pattern.ok()) return Value::error("error parsing regexp: " + pattern.error());
  const std::string_view text = call[0].text();
  std::vector<Value> matches;
  size_t previous_end = kNowhere;
  re2::StringPiece match;
  Rereading<RE2, re2::StringPiece> rereading(pattern, text);
  for (size_t position = 0;
       position <= text.size() && static_cast<int64_t>(matches.size()) != limit &&
       pattern.Match({text.data(), text.size()}, position, text.size(), RE2::UNANCHORED, &match, 1);) {
    const auto end = static_cast<size_t>(match.data() - text.data()) + match.size();
    if (call.work) call.work(rereading.steps_after(position, end));
    if (!match.empty() || end != previous_end) matches.push_back(copied({match.data(), match.size()}));
    limit_length(matches);
    previous_end = end;
    position = match.empty() ? after_character(text, end) : end;
  }
  return Value::list(std::move(matches));
}

Value matches_pattern(const Call& call) {
  if (call.pattern->ok()) {
    return Value::boolean(RE2::PartialMatch({call[0].text().data(), call[0].text().size()}, *call.pattern));
  }
  const Value found = find_matches(call, 1);
  return found.is_error() ? found : Value::boolean(found.size() == 1);
}

void add_patterns(Library& library) {
  const CostFunction cost = [](const Call& call, const Value& /*result*/) {
    return regex_cost(call[0].size(), call[1].size());
  };
  library.add("string::matches(string) bool", matches_pattern, cost);
  library.add("matches(string,string) bool", matches_pattern, cost);
  library.add(
      "string::find(string) string",
      [](const Call& call) {
        Value found = find_matches(call, 1);
        if (found.is_error()) return found;
        return found.size() == 0 ? copied("") : found.as_list().at(0);
      },
      cost);
  library.add(
      "string::findAll(string) list(string)", [](const Call& call) { return find_matches(call, -1); }, cost);
  library.add(
      "string::findAll(string,int) list(string)", [](const Call& call) { return find_matches(call, call[2].as_int()); },
      cost);
}

}  // namespace

void add_strings(Library& library) {
  library.add(
      "string::contains(string) bool",
      [](const Call& call) { return Value::boolean(find_text(call[0].text(), call[1].text()) != kNowhere); },
      [](const Call& call, const Value& /*result*/) { return scan_cost(call[0].size()) * scan_cost(call[1].size()); });
  library.add(
      "string::startsWith(string) bool",
      [](const Call& call) { return Value::boolean(call[0].text().starts_with(call[1].text())); }, scans_first);
  library.add(
      "string::endsWith(string) bool",
      [](const Call& call) { return Value::boolean(call[0].text().ends_with(call[1].text())); }, scans_first);
  library.add("string::charAt(int) string", char_at);
  library.add_each({"string", "string,int"}, "string::indexOf($) int", string_index_of<false>, traverses_first);
  library.add_each({"string", "string,int"}, "string::lastIndexOf($) int", string_index_of<true>, traverses_first);
  library.add(
      "string::lowerAscii() string", [](const Call& call) { return Value::string(to_lower_ascii(call[0].text())); },
      scans_first);
  library.add(
      "string::upperAscii() string", [](const Call& call) { return Value::string(to_upper_ascii(call[0].text())); },
      scans_first);
  library.add_each({"string,string", "string,string,int"}, "string::replace($) string", replace_text,
                   scans_first_twice);
  library.add_each({"string", "string,int"}, "string::split($) list(string)", split_text, scans_first_twice);
  library.add_each({"int", "int,int"}, "string::substring($) string", substring, scans_first);
  library.add("string::trim() string", trim_text, scans_first);
  library.add("~string::reverse() string", reverse_text, scans_first);
  library.add("strings.quote(string) string", quote_text, scans_first);
  library.add_each({"", "string"}, "list(string)::join($) string", join_text,
                   [](const Call& /*call*/, const Value& result) { return scan_cost(2 * result.size()); });
  add_patterns(library);
}

}  // namespace crosscheck::cel
