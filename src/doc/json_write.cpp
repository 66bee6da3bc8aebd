#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/unicode.h"
#include "doc/json.h"

namespace crosscheck::doc {
namespace {

class JsonWriter {
 public:
  explicit JsonWriter(const JsonStyle& style) : style_(style) {}

  std::string write_all(const Value& value) && {
    write(value, 0);
    return std::move(text_);
  }

 private:
  void write_string(std::string_view text) {
    constexpr std::string_view kSpecial = "\"\\\n\r\t\b\f";
    constexpr std::string_view kEscapes = "\"\\nrtbf";
    text_ += '"';
    for (std::size_t at = 0; at < text.size();) {
      const char byte = text[at];
      if (byte > '>' && byte != '\\') {
        text_ += byte;
        ++at;
        continue;
      }
      const char32_t c = next_code_point(text, at);
      const bool unsafe_in_html = c == '<' || c == '>' || c == '&' || c == 0x2028 || c == 0x2029;
      if (const std::size_t special = kSpecial.find(byte); special != std::string_view::npos) {
        text_.append(1, '\\').append(1, kEscapes[special]);
      } else if (c < ' ' || (style_.escape_html && unsafe_in_html)) {
        text_ += fmt::format("\\u{:04x}", static_cast<unsigned>(c));
      } else {
        append_code_point(text_, c);
      }
    }
    text_ += '"';
  }

  void start_line(int depth) {
    if (style_.indent > 0) text_.append("\n").append(static_cast<std::size_t>(depth) * style_.indent, ' ');
  }

  void write_list(const Value& list, int depth) {
    text_ += '[';
    for (const Value& item : list.items()) {
      if (&item != list.items().data()) text_ += ',';
      start_line(depth + 1);
      write(item, depth + 1);
    }
    if (!list.empty()) start_line(depth);
    text_ += ']';
  }

  void write_map(const Value& map, int depth) {
    text_ += '{';
    for (const Entry& entry : map.entries()) {
      if (&entry != map.entries().data()) text_ += ',';
      start_line(depth + 1);
      write_string(entry.key);
      text_ += style_.indent > 0 ? ": " : ":";
      write(entry.value, depth + 1);
    }
    if (!map.empty()) start_line(depth);
    text_ += '}';
  }

  void write(const Value& value, int depth) {
    if (value.is_string()) return write_string(value.str());
    if (value.is_list()) return write_list(value, depth);
    if (value.is_map()) return write_map(value, depth);
    text_ += value.is_float() && !std::isfinite(value.as_double()) ? "null" : to_text(value);
  }

  JsonStyle style_;
  std::string text_;
};

}  // namespace

std::string to_json(const Value& value, const JsonStyle& style) {
  return JsonWriter(style).write_all(style.sort_keys ? with_sorted_keys(value) : value);
}

std::string format_json_number(double number) {
  char digits[64];
  const double magnitude = std::abs(number);
  const bool is_fixed = magnitude == 0 || (magnitude >= 1e-6 && magnitude < 1e21);
  if (is_fixed && magnitude < 0x1p53) {
    return {digits, std::to_chars(std::begin(digits), std::end(digits), number, std::chars_format::fixed).ptr};
  }
  std::string text(digits,
                   std::to_chars(std::begin(digits), std::end(digits), number, std::chars_format::scientific).ptr);
  if (is_fixed) {  // Go pads the shortest digits with zeros, where to_chars would print the exact value
    const std::size_t length = std::stoul(text.substr(text.find('+') + 1)) + (number < 0 ? 2 : 1);
    text.erase(text.find('e'));
    std::erase(text, '.');
    text.resize(length, '0');
  } else if (const std::size_t zero = text.find("e-0"); zero != std::string::npos) {
    text.erase(zero + 2, 1);
  }
  return text;
}

std::string to_text(const Value& value) {
  switch (value.kind()) {
    case Kind::kNull:
      return "null";
    case Kind::kBool:
      return value.as_bool() ? "true" : "false";
    case Kind::kInt:
      return std::to_string(value.as_int());
    case Kind::kFloat:
      return format_json_number(value.as_double());
    case Kind::kString:
      return value.str();
    case Kind::kList:
    case Kind::kMap:
      break;
  }
  return to_json(value);
}

}  // namespace crosscheck::doc
