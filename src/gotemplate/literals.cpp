#include "gotemplate/literals.h"

#include <utf8proc.h>

#include <cctype>
#include <charconv>

#include "base/double_chars.h"
#include "base/text.h"
#include "base/unicode.h"

namespace crosscheck::gotemplate {
namespace {

bool in_categories(char32_t c, utf8proc_category_t first, utf8proc_category_t last) {
  const utf8proc_category_t category = utf8proc_category(static_cast<utf8proc_int32_t>(c));
  return category >= first && category <= last;
}

}  // namespace

std::optional<std::int64_t> parse_go_int(std::string_view text) {
  const std::string sign = text.starts_with('-') ? "-" : "";
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text.starts_with('_') || text.ends_with('_') || has_substring(text, "__") || has_substring(text, "-")) {
    return std::nullopt;
  }
  const std::string prefix = to_lower_ascii(text.substr(0, 2));
  const int base = prefix == "0x" ? 16 : prefix == "0b" ? 2 : text.starts_with('0') ? 8 : 10;
  if (prefix == "0x" || prefix == "0b" || prefix == "0o") text.remove_prefix(2);
  return parse_int(sign + replace_all(text, "_", ""), base);
}

std::optional<double> parse_go_float(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  if (hex) text.remove_prefix(2);
  if (text.empty() || text[0] == '-' || (hex && text.find_first_of("pP") == std::string_view::npos))
    return std::nullopt;
  double number = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] =
      double_from_chars(text.data(), last, number, hex ? std::chars_format::hex : std::chars_format::general);
  if (error != std::errc() || end != last) return std::nullopt;
  return negative ? -number : number;
}

std::optional<std::string> unescape_go(std::string_view body, char quote) {
  std::string text;
  for (std::size_t slash = 0; (slash = body.find('\\')) != std::string_view::npos;) {
    text += body.substr(0, slash);
    body.remove_prefix(slash + 1);
    const char letter = body.empty() ? '\0' : body[0];
    if (const std::size_t known = std::string_view("abfnrtv\\").find(letter);
        known != std::string_view::npos || letter == quote) {
      text += letter == quote ? quote : "\a\b\f\n\r\t\v\\"[known];
      body.remove_prefix(1);
      continue;
    }
    const bool unicode = letter == 'u' || letter == 'U';
    const bool octal = !unicode && letter != 'x';
    const std::size_t size = octal ? 3 : letter == 'x' ? 2 : letter == 'u' ? 4 : 8;
    const std::string_view digits = body.substr(octal ? 0 : 1, size);
    const std::int64_t code = parse_int(digits, octal ? 8 : 16).value_or(-1);
    if (digits.size() != size || code < 0 || code > (unicode ? 0x10FFFF : 0xFF) || (code >= 0xD800 && code < 0xE000)) {
      return std::nullopt;
    }
    if (unicode) append_code_point(text, static_cast<char32_t>(code));
    if (!unicode) text += static_cast<char>(code);
    body.remove_prefix(octal ? size : size + 1);
  }
  return text.append(body);
}

bool is_letter(char32_t c) { return in_categories(c, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LO); }
bool is_digit(char32_t c) { return in_categories(c, UTF8PROC_CATEGORY_ND, UTF8PROC_CATEGORY_ND); }
bool is_upper(char32_t c) { return in_categories(c, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LU); }
bool is_lower(char32_t c) { return in_categories(c, UTF8PROC_CATEGORY_LL, UTF8PROC_CATEGORY_LL); }
bool is_punctuation(char32_t c) { return in_categories(c, UTF8PROC_CATEGORY_PC, UTF8PROC_CATEGORY_PO); }
bool is_printable(char32_t c) { return c == ' ' || in_categories(c, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_SO); }

bool is_space(char32_t c) {
  return (c >= '\t' && c <= '\r') || c == 0x85 || in_categories(c, UTF8PROC_CATEGORY_ZS, UTF8PROC_CATEGORY_ZP);
}

char32_t to_upper(char32_t c) {
  return c == U'ß' ? c : static_cast<char32_t>(utf8proc_toupper(static_cast<utf8proc_int32_t>(c)));
}

char32_t to_lower(char32_t c) { return static_cast<char32_t>(utf8proc_tolower(static_cast<utf8proc_int32_t>(c))); }

std::u32string to_runes(std::string_view text) {
  std::u32string runes;
  for (std::size_t position = 0; position < text.size();) runes += next_code_point(text, position);
  return runes;
}

std::string from_runes(std::u32string_view runes) {
  std::string text;
  for (const char32_t c : runes) append_code_point(text, c);
  return text;
}

}  // namespace crosscheck::gotemplate
