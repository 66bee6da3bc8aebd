#include <fmt/core.h>

#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "kcl/stdlib/arguments.h"
#include "kcl/stdlib/tables.h"

namespace crosscheck::kcl::stdlib {
namespace {

Value number_argument(const Call& call, std::size_t index = 0, std::string_view name = "x") {
  const Value value = required(call, index, name);
  if (!value.is_number()) fail(fmt::format("the argument '{}' must be a number, not {}", name, value.type_name()));
  return value;
}

double real_argument(const Call& call) { return number_argument(call).as_number(); }

Value whole_result(const Call& call, double rounded) {
  const Value x = number_argument(call);
  return x.is_int() ? x : Value::integer(saturate(rounded));
}

/// The engine drops the fraction of some results when the argument was an int.
Value like_argument(const Call& call, double result) {
  return number_argument(call).is_int() ? Value::integer(saturate(result)) : Value::floating(result);
}

Value math_factorial(Call& call) {
  constexpr double kLargest = 20;
  const double x = real_argument(call);
  if (x < 0 || x != std::trunc(x)) fail("factorial() only accepts integral values");
  if (x > kLargest) fail("factorial() result overflow");
  std::int64_t product = 1;
  for (std::int64_t i = saturate(x); i > 1; --i) product *= i;
  return number_argument(call).is_int() ? Value::integer(product) : Value::floating(static_cast<double>(product));
}

Value math_gcd(Call& call) {
  const auto size = [](std::int64_t n) {
    return n < 0 ? 0 - static_cast<std::uint64_t>(n) : static_cast<std::uint64_t>(n);
  };
  return Value::integer(
      static_cast<std::int64_t>(std::gcd(size(int_argument(call, 0, "a")), size(int_argument(call, 1, "b")))));
}

Value math_modf(Call& call) {
  const double x = real_argument(call);
  ListBuilder parts(call);
  parts.add(Value::floating(std::isinf(x) ? std::copysign(0.0, x) : x - std::trunc(x)));
  parts.add(Value::floating(std::trunc(x)));
  return parts.value();
}

/// A base counts only as a positional float, or as `e=` beside a second positional argument of another type.
Value math_log(Call& call) {
  Value base = call.args.size() > 1 ? call.args[1] : Value();
  if (!base.is_float() && !base.is_nullish()) base = call.kwarg("e").value_or(Value());
  return like_argument(call,
                       std::log(real_argument(call)) / std::log(base.is_float() ? base.as_float() : std::numbers::e));
}

template <typename Number>
Number power_by_squaring(Number base, std::uint32_t exponent) {
  Number result = 1;
  for (; exponent > 0; exponent /= 2, base *= base) {
    if (exponent % 2 == 1) result *= base;
  }
  return result;
}

/// The exponent is declared as `y` but read as `n`, so it works only by position.
Value math_pow(Call& call) {
  const Value x = number_argument(call);
  const Value n = number_argument(call, 1, "n");
  if (n.is_float() || (x.is_int() && n.as_int() < 0)) return Value::floating(std::pow(x.as_number(), n.as_number()));
  const auto exponent = static_cast<std::uint32_t>(n.as_int());
  if (x.is_int()) {
    return Value::integer(
        static_cast<std::int64_t>(power_by_squaring(static_cast<std::uint64_t>(x.as_int()), exponent)));
  }
  return Value::floating(n.as_int() < 0 ? 1 / power_by_squaring(x.as_float(), 0 - exponent)
                                        : power_by_squaring(x.as_float(), exponent));
}

constexpr std::string_view kRealType = "(x: int | float) -> float";
constexpr std::string_view kWholeType = "(x: int | float) -> int";
constexpr std::string_view kNumberTestType = "(x: int | float) -> bool";

constexpr auto kMathModule = std::to_array<LibraryEntry>({
    {{"ceil", [](Call& c) { return whole_result(c, std::ceil(real_argument(c))); }}, kWholeType},
    {{"floor", [](Call& c) { return whole_result(c, std::floor(real_argument(c))); }}, kWholeType},
    {{"factorial", math_factorial}, kWholeType},
    {{"gcd", math_gcd}, "(a: int, b: int) -> int"},
    {{"isfinite", [](Call& c) { return Value::boolean(std::isfinite(real_argument(c))); }}, kNumberTestType},
    {{"isinf", [](Call& c) { return Value::boolean(std::isinf(real_argument(c))); }}, kNumberTestType},
    {{"isnan", [](Call& c) { return Value::boolean(std::isnan(real_argument(c))); }}, kNumberTestType},
    {{"modf", math_modf}, "(x: int | float) -> [float]"},
    {{"exp", [](Call& c) { return Value::floating(std::exp(real_argument(c))); }}, kRealType},
    {{"expm1", [](Call& c) { return Value::floating(std::expm1(real_argument(c))); }}, kRealType},
    {{"log", math_log}, "(x: int | float, e?: float) -> float"},
    // The engine adds the 1 twice.
    {{"log1p", [](Call& c) { return Value::floating(std::log1p(real_argument(c) + 1)); }}, kRealType},
    {{"log2", [](Call& c) { return like_argument(c, std::log2(real_argument(c))); }}, kRealType},
    {{"log10", [](Call& c) { return Value::floating(std::log10(real_argument(c))); }}, kRealType},
    {{"pow", math_pow}, "(x: int | float, y: int | float) -> float"},
    {{"sqrt", [](Call& c) { return Value::floating(std::sqrt(real_argument(c))); }}, kRealType},
});

}  // namespace

Table math_module() { return kMathModule; }

}  // namespace crosscheck::kcl::stdlib
