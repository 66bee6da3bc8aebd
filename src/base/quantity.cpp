#include "base/quantity.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <string>

#include "base/text.h"

namespace crosscheck {
namespace {

using Nanos = Quantity::Nanos;

constexpr Nanos kBillion = 1'000'000'000;
constexpr Nanos kLargestNanos = kBillion * kBillion * kBillion * kBillion * 10;
constexpr std::int64_t kLargestInt = std::numeric_limits<std::int64_t>::max();

struct QuantityScale {
  std::int64_t power_of_ten = 0;
  int power_of_1024 = 0;
};

std::optional<QuantityScale> scale_of_suffix(std::string_view suffix) {
  if (suffix.empty()) return QuantityScale{};
  if (suffix.size() == 1) {
    const std::size_t place = std::string_view("num\0kMGTPE", 10).find(suffix[0]);
    if (place == std::string_view::npos || suffix[0] == '\0') return std::nullopt;
    return QuantityScale{.power_of_ten = 3 * static_cast<std::int64_t>(place) - 9};
  }
  if (const std::size_t place = std::string_view("KMGTPE").find(suffix[0]);
      place != std::string_view::npos && suffix.substr(1) == "i") {
    return QuantityScale{.power_of_1024 = static_cast<int>(place) + 1};
  }
  if (suffix[0] != 'e' && suffix[0] != 'E') return std::nullopt;
  const bool has_plus = suffix[1] == '+' && suffix.substr(2, 1) != "-";
  const std::optional<std::int64_t> exponent = parse_int(suffix.substr(has_plus ? 2 : 1));
  if (!exponent) return std::nullopt;
  return QuantityScale{.power_of_ten = static_cast<std::int32_t>(*exponent)};
}

void multiply_digits(std::string& digits, int factor) {
  int carry = 0;
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
    carry += (*digit - '0') * factor;
    *digit = static_cast<char>('0' + carry % 10);
    carry /= 10;
  }
  if (carry > 0) digits.insert(0, std::to_string(carry));
}

// `digits` times ten to the `exponent`, rounded up and capped.
Nanos rounded_up(std::string_view digits, std::int64_t exponent) {
  const auto length = static_cast<std::int64_t>(digits.size());
  const auto kept = static_cast<std::size_t>(std::clamp<std::int64_t>(length + exponent, 0, length));
  Nanos result = 0;
  for (const char digit : digits.substr(0, kept)) result = std::min(result * 10 + (digit - '0'), kLargestNanos);
  for (; exponent > 0 && result > 0 && result < kLargestNanos; --exponent) result *= 10;
  return digits.find_first_not_of('0', kept) == std::string_view::npos ? result : result + 1;
}

std::int64_t divided_away_from_zero(Nanos nanos, Nanos unit) {
  const Nanos quotient = (nanos + (nanos < 0 ? 1 - unit : unit - 1)) / unit;
  return static_cast<std::int64_t>(std::clamp<Nanos>(quotient, -Nanos{kLargestInt} - 1, kLargestInt));
}

}  // namespace

Quantity::Quantity(Nanos nanos) : nanos_(std::clamp(nanos, -kLargestNanos, kLargestNanos)) {}

std::optional<Quantity> Quantity::parse(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  std::string digits;
  std::optional<std::size_t> point;
  for (; !text.empty(); text.remove_prefix(1)) {
    if (text[0] >= '0' && text[0] <= '9') {
      digits += text[0];
    } else if (text[0] == '.' && !point) {
      point = digits.size();
    } else {
      break;
    }
  }
  const std::optional<QuantityScale> scale = scale_of_suffix(text);
  if (!scale) return std::nullopt;
  const auto decimals = static_cast<std::int64_t>(digits.size() - point.value_or(digits.size()));
  for (int i = 0; i < scale->power_of_1024; ++i) multiply_digits(digits, 1024);
  Nanos nanos = rounded_up(digits, scale->power_of_ten - decimals + 9);
  if (scale->power_of_1024 > 0) nanos = std::min(nanos, kLargestInt * kBillion);
  return Quantity(negative ? -nanos : nanos);
}

Quantity Quantity::from_int(std::int64_t value) { return Quantity(value * kBillion); }

std::int64_t Quantity::value() const { return divided_away_from_zero(nanos_, kBillion); }

std::int64_t Quantity::milli_value() const { return divided_away_from_zero(nanos_, kBillion / 1000); }

double Quantity::to_double() const {
  constexpr Nanos kLargestExact = Nanos{1} << std::numeric_limits<double>::digits;
  if (nanos_ >= -kLargestExact && nanos_ <= kLargestExact) return static_cast<double>(nanos_) / 1e9;
  // Dividing would round twice.
  return parse_double(fmt::format("{}e-9", nanos_)).value_or(0);
}

int Quantity::sign() const { return static_cast<int>(nanos_ > 0) - static_cast<int>(nanos_ < 0); }

std::optional<std::int64_t> Quantity::exact_int() const {
  const std::int64_t whole = value();
  return whole * kBillion == nanos_ ? std::optional(whole) : std::nullopt;
}

Quantity Quantity::operator+(Quantity other) const { return Quantity(nanos_ + other.nanos_); }

Quantity Quantity::operator-(Quantity other) const { return Quantity(nanos_ - other.nanos_); }

}  // namespace crosscheck
