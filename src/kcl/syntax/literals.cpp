#include "kcl/syntax/literals.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "base/double_chars.h"
#include "kcl/syntax/ast.h"

namespace crosscheck::kcl::syntax {
namespace {

constexpr std::string_view kDigitsAndSeparator = "0123456789_";

std::optional<std::string> read_float(std::string_view spelling, ast::NumberLit& number) {
  const char* const last = spelling.data() + spelling.size();
  const auto [stop, status] = double_from_chars(spelling.data(), last, number.float_value);
  const std::string_view digits(spelling.data(), stop);
  const std::string_view rest(stop, last);
  if (status == std::errc::result_out_of_range) {
    number.float_value = std::strtod(std::string(digits).c_str(), nullptr);
  }
  // The official lexer drops letters after a float, so `1.5Gi` is 1.5.
  const bool has_point_or_exponent = digits.find_first_of(".eE") != std::string_view::npos;
  const bool has_exponent = digits.find_first_of("eE") != std::string_view::npos;
  const bool bad_rest = rest.starts_with('_') || (!has_exponent && (rest.starts_with('e') || rest.starts_with('E')));
  const bool leading_zero =
      digits.size() > 1 && digits[0] == '0' && kDigitsAndSeparator.find(digits[1]) != std::string_view::npos;
  if (!has_point_or_exponent || bad_rest || leading_zero) {
    return fmt::format("'{}' is not a valid floating-point number", spelling);
  }
  return std::nullopt;
}

std::optional<std::string> read_unit(std::string_view suffix, ast::NumberLit& number) {
  constexpr std::array<std::string_view, 14> kUnits = {"n", "u", "m",  "k",  "K",  "M",  "G",
                                                       "T", "P", "Ki", "Mi", "Gi", "Ti", "Pi"};
  // The official lexer accepts a lone `i` and gives it no meaning.
  if (suffix.empty() || suffix == "i") return std::nullopt;
  if (std::find(kUnits.begin(), kUnits.end(), suffix) == kUnits.end()) {
    return fmt::format("'{}' is not a unit; the units are n u m k K M G T P Ki Mi Gi Ti Pi", suffix);
  }
  number.suffix = suffix;
  return std::nullopt;
}

std::optional<std::string> read_integer(std::string_view spelling, ast::NumberLit& number) {
  int base = 10;
  std::string_view rest = spelling;
  if (rest.starts_with("0x") || rest.starts_with("0o") || rest.starts_with("0b")) {
    base = rest[1] == 'x' ? 16 : 8;
    if (rest[1] == 'b') base = 2;
    rest.remove_prefix(2);
  } else if (rest.starts_with('0')) {
    base = 8;
  }
  const std::string_view written =
      rest.substr(0, rest.find_first_not_of(base == 16 ? "0123456789abcdefABCDEF_" : kDigitsAndSeparator));
  std::string digits(written);
  std::erase(digits, '_');
  std::uint64_t value = 0;
  const char* const last = digits.data() + digits.size();
  const auto [stop, status] = std::from_chars(digits.data(), last, value, base);
  if (status == std::errc::result_out_of_range) {
    return fmt::format("'{}' does not fit in 64 bits", spelling);
  }
  // The official lexer takes the second digit of `07` for a base prefix, and then finds no digits.
  const bool short_octal = rest.size() == spelling.size() && base == 8 && digits.size() == 2 && written[1] != '_';
  if (status != std::errc() || stop != last || short_octal || written.ends_with('_') ||
      written.find("__") != std::string_view::npos) {
    return fmt::format("'{}' is not a valid integer", spelling);
  }
  number.int_value = static_cast<std::int64_t>(value);
  return read_unit(rest.substr(written.size()), number);
}

void append_code_point(std::uint32_t point, std::string& value) {
  constexpr std::uint32_t kReplacement = 0xFFFD;
  if (point >= 0xD800 && point <= 0xDFFF) point = kReplacement;
  std::array<utf8proc_uint8_t, 4> bytes{};
  const utf8proc_ssize_t size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(point), bytes.data());
  value.append(bytes.begin(), bytes.begin() + size);
}

/// Reads one escape from the front of `rest`, which starts after the backslash.
std::optional<std::string> read_escape(std::string_view& rest, std::string& value) {
  constexpr std::string_view kLetters = "\\'\"abfnrtv";
  constexpr std::string_view kMeanings = "\\'\"\a\b\f\n\r\t\v";
  const char c = rest.front();
  std::uint32_t point = 0;
  if (const std::size_t index = kLetters.find(c); index != std::string_view::npos) {
    value += kMeanings[index];
    rest.remove_prefix(1);
  } else if (c == '\n' || rest.starts_with("\r\n")) {
    rest.remove_prefix(c == '\n' ? 1 : 2);
  } else if (c >= '0' && c <= '7') {
    const std::string_view digits = rest.substr(0, 3);
    const char* stop = std::from_chars(digits.data(), digits.data() + digits.size(), point, 8).ptr;
    rest.remove_prefix(static_cast<std::size_t>(stop - digits.data()));
    append_code_point(point, value);
  } else if (c == 'x' || c == 'u' || c == 'U') {
    const std::size_t count = std::size_t{2} << std::string_view("xuU").find(c);
    const std::string_view digits = rest.substr(1, count);
    const char* stop = std::from_chars(digits.data(), digits.data() + digits.size(), point, 16).ptr;
    if (static_cast<std::size_t>(stop - digits.data()) != count || point > 0x10FFFF) {
      return fmt::format("'\\{}' needs {} hexadecimal digits that name a character", c, count);
    }
    rest.remove_prefix(count + 1);
    append_code_point(point, value);
  } else if (c == 'N') {
    return "'\\N{name}' escapes are not supported; write the character itself or '\\uXXXX'";
  } else {
    value += '\\';
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> read_number(std::string_view spelling, ast::NumberLit& number) {
  return number.is_float ? read_float(spelling, number) : read_integer(spelling, number);
}

StringSpelling::StringSpelling(std::string_view token) : is_raw(token.front() == 'r' || token.front() == 'R') {
  if (is_raw) token.remove_prefix(1);
  is_long = token.size() >= 6 && token[1] == token[0] && token[2] == token[0];
  const std::size_t quotes = is_long ? 3 : 1;
  content = token.substr(quotes, token.size() - 2 * quotes);
}

std::optional<std::string> read_string(const StringSpelling& spelling, std::string& value) {
  std::string_view rest = spelling.content;
  while (!rest.empty()) {
    const char c = rest.front();
    rest.remove_prefix(1);
    if (c == '\\' && !spelling.is_raw && !rest.empty()) {
      if (std::optional<std::string> fault = read_escape(rest, value)) return fault;
    } else if (c != '\r' || !rest.starts_with('\n')) {
      value += c;
    }
  }
  return std::nullopt;
}

std::string dedent(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t stop = std::min(text.find('\n', start), text.size());
    lines.push_back(text.substr(start, stop - start));
    start = stop + 1;
  }
  const auto indentation = [](std::string_view line) { return std::min(line.find_first_not_of(" \t"), line.size()); };
  std::size_t shared = std::string_view::npos;
  for (const std::string_view& line : lines) {
    const bool is_blank = line.find_first_not_of(" \t\r\v\f") == std::string_view::npos;
    if (!is_blank || (&line == &lines.back() && !line.empty())) {
      shared = std::min(shared, indentation(line));
    }
  }
  if (shared == std::string_view::npos) shared = 0;

  std::string result;
  for (std::size_t i = lines.size() > 1 && lines[0].empty() ? 1 : 0; i < lines.size(); ++i) {
    result += lines[i].substr(std::min(shared, indentation(lines[i])));
    if (i + 1 < lines.size()) result += '\n';
  }
  return result;
}

std::string plain_decimal(double value) {
  if (!std::isfinite(value)) return "inf";
  std::array<char, 32> buffer{};
  const char* const stop =
      std::to_chars(buffer.data(), buffer.data() + buffer.size(), value, std::chars_format::scientific).ptr;
  const std::string_view scientific(buffer.data(), stop);
  const std::size_t e = scientific.find('e');
  std::string digits(scientific.substr(0, e));
  std::erase(digits, '.');
  std::size_t magnitude = 0;
  std::from_chars(scientific.data() + e + 2, stop, magnitude);
  if (scientific[e + 1] == '-') return "0." + std::string(magnitude - 1, '0') + digits;
  if (digits.size() > magnitude + 1) return digits.insert(magnitude + 1, 1, '.');
  return digits + std::string(magnitude + 1 - digits.size(), '0');
}

}  // namespace crosscheck::kcl::syntax
