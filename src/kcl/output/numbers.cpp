#include "kcl/output/numbers.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "base/double_chars.h"
#include "base/text.h"

namespace crosscheck::kcl {
namespace {

constexpr int kMaxPlainDigits = 16;
constexpr int kMaxDecimalExponent = 308;

/// Correctly rounded, which `std::pow` does not promise.
double power_of_ten(int exponent) { return *parse_rust_float(fmt::format("1e{}", exponent)); }

}  // namespace

ShortestDecimal::ShortestDecimal(double number) : negative(std::signbit(number)) {
  std::array<char, 32> buffer{};
  const char* end = std::to_chars(buffer.begin(), buffer.end(), std::fabs(number), std::chars_format::scientific).ptr;
  const char* next = buffer.data();
  for (; *next != 'e'; ++next) {
    if (*next != '.') digits += *next;
  }
  std::from_chars(next + (next[1] == '+' ? 2 : 1), end, point);
  ++point;
}

std::string ShortestDecimal::positional() const {
  const std::string sign = negative ? "-" : "";
  if (point <= 0) return sign + "0." + std::string(static_cast<std::size_t>(-point), '0') + digits;
  const auto whole = static_cast<std::size_t>(point);
  if (whole >= digits.size()) return sign + digits + std::string(whole - digits.size(), '0') + ".0";
  return sign + digits.substr(0, whole) + "." + digits.substr(whole);
}

std::string ShortestDecimal::mantissa() const {
  return (negative ? "-" : "") + digits.substr(0, 1) + (digits.size() > 1 ? "." + digits.substr(1) : "");
}

std::string data_float(double number, bool exponent_sign) {
  const ShortestDecimal decimal(number);
  if (decimal.point > -5 && decimal.point <= kMaxPlainDigits) return decimal.positional();
  return fmt::format("{}e{}{}", decimal.mantissa(), exponent_sign && decimal.point > 0 ? "+" : "", decimal.point - 1);
}

// The reader gathers every digit into an integer, rounds that to a float, and then scales it: two roundings.
double reread_float(double number) {
  if (!std::isfinite(number) || number == 0) return number;
  ShortestDecimal decimal(number);
  const auto whole = static_cast<std::size_t>(std::max(decimal.point, 0));
  if (decimal.point <= kMaxPlainDigits && whole >= decimal.digits.size()) decimal.digits.resize(whole + 1, '0');
  auto result = static_cast<double>(*parse_int(decimal.digits));
  int exponent = decimal.point - static_cast<int>(decimal.digits.size());
  if (exponent < -kMaxDecimalExponent) {
    result /= power_of_ten(kMaxDecimalExponent);
    exponent += kMaxDecimalExponent;
  }
  result = exponent >= 0 ? result * power_of_ten(exponent) : result / power_of_ten(-exponent);
  return std::isfinite(result) ? std::copysign(result, number) : number;
}

std::optional<double> parse_rust_float(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.empty() || text.front() == '-' || text.back() == ')') return std::nullopt;
  double number = 0;
  const auto [end, error] = double_from_chars(text.data(), text.data() + text.size(), number);
  if (end != text.data() + text.size()) return std::nullopt;
  if (error == std::errc::result_out_of_range) number = std::strtod(std::string(text).c_str(), nullptr);
  return negative ? -number : number;
}

}  // namespace crosscheck::kcl
