#include "base/duration.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <utility>

namespace crosscheck {
namespace {

constexpr std::uint64_t kSecond = 1'000'000'000;
constexpr std::uint64_t kLargestMagnitude = std::uint64_t{1} << 63U;

std::uint64_t nanoseconds_in(std::string_view unit) {
  constexpr std::pair<std::string_view, std::uint64_t> kUnits[] = {
      {"ns", 1},         {"us", 1000},   {"\u00b5s", 1000},   {"\u03bcs", 1000},
      {"ms", 1'000'000}, {"s", kSecond}, {"m", 60 * kSecond}, {"h", 3600 * kSecond}};
  for (const auto& [name, size] : kUnits) {
    if (name == unit) return size;
  }
  return 0;
}

std::string_view take_prefix(std::string_view& text, std::size_t length) {
  const std::string_view prefix = text.substr(0, length);
  text.remove_prefix(prefix.size());
  return prefix;
}

// Nanoseconds in `whole.fraction` units, if they fit. The fraction is rounded as Go rounds it.
std::optional<std::uint64_t> scaled_amount(std::string_view whole, std::string_view fraction, std::uint64_t unit) {
  std::uint64_t amount = 0;
  for (const char digit : whole) {
    if (amount > kLargestMagnitude / 10) return std::nullopt;
    amount = amount * 10 + (digit - '0');
  }
  if (amount > kLargestMagnitude / unit) return std::nullopt;
  std::uint64_t numerator = 0;
  double denominator = 1;
  for (const char digit : fraction) {
    if (numerator > (kLargestMagnitude - 1) / 10 || numerator * 10 + (digit - '0') > kLargestMagnitude) break;
    numerator = numerator * 10 + (digit - '0');
    denominator *= 10;
  }
  return amount * unit +
         static_cast<std::uint64_t>(static_cast<double>(numerator) * (static_cast<double>(unit) / denominator));
}

std::string with_fraction(std::uint64_t amount, std::uint64_t unit) {
  std::string text = std::to_string(amount / unit);
  if (amount % unit == 0) return text;
  const std::string digits = std::to_string(unit + amount % unit).substr(1);
  return text + '.' + digits.substr(0, digits.find_last_not_of('0') + 1);
}

}  // namespace

std::optional<std::chrono::nanoseconds> parse_duration(std::string_view text, std::string* why) {
  constexpr std::string_view kDigits = "0123456789";
  const auto refuse = [why](std::string reason) {
    if (why != nullptr) *why = std::move(reason);
    return std::nullopt;
  };
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text == "0") return std::chrono::nanoseconds(0);
  if (text.empty()) return refuse("invalid duration");
  const std::uint64_t limit = negative ? kLargestMagnitude : kLargestMagnitude - 1;
  std::uint64_t total = 0;
  while (!text.empty()) {
    const std::string_view whole = take_prefix(text, text.find_first_not_of(kDigits));
    std::string_view fraction;
    if (text.starts_with('.')) {
      text.remove_prefix(1);
      fraction = take_prefix(text, text.find_first_not_of(kDigits));
    }
    if (whole.empty() && fraction.empty()) return refuse("invalid duration");
    const std::string_view unit_name = take_prefix(text, text.find_first_of("0123456789."));
    if (unit_name.empty()) return refuse("missing unit");
    const std::uint64_t unit = nanoseconds_in(unit_name);
    if (unit == 0) return refuse(fmt::format("unknown unit \"{}\"", unit_name));
    const std::optional<std::uint64_t> amount = scaled_amount(whole, fraction, unit);
    if (!amount || *amount > limit - total) return refuse("invalid duration");
    total += *amount;
  }
  return std::chrono::nanoseconds(static_cast<std::int64_t>(negative ? 0 - total : total));
}

std::string format_duration(std::chrono::nanoseconds duration) {
  const bool negative = duration.count() < 0;
  const auto bits = static_cast<std::uint64_t>(duration.count());
  const std::uint64_t total = negative ? 0 - bits : bits;
  std::string text = negative ? "-" : "";
  if (total == 0) return "0s";
  if (total < 1000) return text + std::to_string(total) + "ns";
  if (total < 1'000'000) return text + with_fraction(total, 1000) + "\u00b5s";
  if (total < kSecond) return text + with_fraction(total, 1'000'000) + "ms";
  const std::uint64_t minutes = total / (60 * kSecond);
  if (minutes >= 60) text += std::to_string(minutes / 60) + 'h';
  if (minutes > 0) text += std::to_string(minutes % 60) + 'm';
  return text + with_fraction(total % (60 * kSecond), kSecond) + 's';
}

}  // namespace crosscheck
