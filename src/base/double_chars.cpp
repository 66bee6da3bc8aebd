#include "base/double_chars.h"

#include <cerrno>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <string>
#include <string_view>

#ifdef __APPLE__
#include <xlocale.h>
#endif

namespace crosscheck {

std::from_chars_result double_from_c_library(const char* first, const char* last, double& value,
                                             std::chars_format format) {
  const std::from_chars_result no_number{first, std::errc::invalid_argument};
  const bool is_negative = first != last && *first == '-';
  const char* const start = is_negative ? first + 1 : first;
  std::string text(start, last);
  // strtod also takes spaces and a plus, and tells hexadecimal by its prefix.
  const bool is_hex = format == std::chars_format::hex;
  const std::string_view digits = is_hex ? "0123456789abcdefABCDEF" : "0123456789";
  const bool has_digit = digits.find(text[text.starts_with('.') ? 1 : 0]) != std::string_view::npos;
  if (!has_digit && text.find_first_of("iInN") != 0) return no_number;
  if (text.starts_with("0x") || text.starts_with("0X")) text.resize(1);
  const std::string_view prefix = is_hex && has_digit ? "0x" : "";
  text.insert(0, prefix);

  static const auto plain = newlocale(LC_ALL_MASK, "C", nullptr);
  char* end = nullptr;
  errno = 0;
  const double number = strtod_l(text.c_str(), &end, plain);
  if (end == text.data()) return no_number;
  const char* const stop = start + (end - text.data() - std::ssize(prefix));
  if (errno == ERANGE && (number == 0 || std::isinf(number))) return {stop, std::errc::result_out_of_range};
  value = is_negative ? -number : number;
  return {stop, std::errc()};
}

}  // namespace crosscheck
