#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "kcl/eval/operators.h"
#include "kcl/eval/runtime_error.h"

namespace crosscheck::kcl {
namespace {

std::string_view symbol_of(Arithmetic op) {
  constexpr std::array kSymbols = {"+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "^"};
  return kSymbols.at(static_cast<std::size_t>(op));
}

bool fits_32_bits(std::int64_t value) { return value == static_cast<std::int32_t>(value); }
bool exceeds_float(double value) { return std::abs(value) > std::numeric_limits<float>::max(); }

std::optional<std::int64_t> whole_power(std::int64_t base, std::int64_t exponent) {
  if (!fits_32_bits(exponent)) return std::nullopt;
  // The official engine reads a negative exponent as a huge unsigned one.
  std::int64_t result = 1;
  for (auto rest = static_cast<std::uint32_t>(exponent); rest != 0;) {
    if ((rest & 1U) != 0 && __builtin_mul_overflow(result, base, &result)) return std::nullopt;
    rest >>= 1U;
    if (rest != 0 && __builtin_mul_overflow(base, base, &base)) return std::nullopt;
  }
  return result;
}

/// Nothing on overflow.
std::optional<std::int64_t> whole_result(Arithmetic op, std::int64_t a, std::int64_t b, int bits) {
  std::int64_t result = 0;
  switch (op) {
    case Arithmetic::kAdd:
      return __builtin_add_overflow(a, b, &result) ? std::nullopt : std::optional(result);
    case Arithmetic::kSubtract:
      return __builtin_sub_overflow(a, b, &result) ? std::nullopt : std::optional(result);
    case Arithmetic::kMultiply:
      return __builtin_mul_overflow(a, b, &result) ? std::nullopt : std::optional(result);
    case Arithmetic::kPower:
      return whole_power(a, b);
    case Arithmetic::kShiftLeft:
    case Arithmetic::kShiftRight:
      if (b < 0 || b >= bits) return std::nullopt;
      return op == Arithmetic::kShiftLeft ? a << b : a >> b;
    case Arithmetic::kBitAnd:
      return a & b;
    case Arithmetic::kBitXor:
      return a ^ b;
    default:
      break;
  }
  if (b == 0) fail("integer division or modulo by zero");
  if (b == -1 && a == std::numeric_limits<std::int64_t>::min()) return std::nullopt;
  const bool rounds_down = (a < 0) != (b < 0) && a % b != 0;
  if (op == Arithmetic::kModulo) return a % b + (rounds_down ? b : 0);
  return a / b - (rounds_down ? 1 : 0);
}

Value whole_arithmetic(Arithmetic op, std::int64_t a, std::int64_t b, bool narrow) {
  const bool shifts = op == Arithmetic::kShiftLeft || op == Arithmetic::kShiftRight;
  narrow = narrow && (shifts || op <= Arithmetic::kMultiply || op == Arithmetic::kPower);
  const int bits = narrow ? 32 : 64;
  const std::optional<std::int64_t> result = whole_result(op, a, b, bits);
  if (!result || (narrow && !(fits_32_bits(a) && fits_32_bits(b) && (shifts || fits_32_bits(*result))))) {
    fail(fmt::format("{} {} {}: A {} bit integer overflow", a, symbol_of(op), b, bits));
  }
  return Value::integer(*result);
}

Value real_arithmetic(Arithmetic op, Value left, Value right, bool narrow) {
  const double a = left.as_number();
  const double b = right.as_number();
  if (op == Arithmetic::kDivide) return Value::floating(a / b);
  if (op == Arithmetic::kFloorDivide) return Value::floating(std::floor(a / b));
  if (op == Arithmetic::kModulo) return Value::floating(std::fmod(a, b));
  const double result = op == Arithmetic::kAdd        ? a + b
                        : op == Arithmetic::kSubtract ? a - b
                        : op == Arithmetic::kMultiply ? a * b
                                                      : std::pow(a, b);
  // The official engine checks the sum of an int and a float even without strict ranges.
  const bool checked = narrow || (op == Arithmetic::kAdd && left.kind() != right.kind());
  if (checked && (exceeds_float(a) || exceeds_float(b) || exceeds_float(result))) {
    fail(fmt::format("{}: A 32-bit floating point number overflow", result));
  }
  return Value::floating(result);
}

Value joined_strings(Heap& heap, std::string_view left, std::string_view right) {
  if (left.empty() || right.empty()) return Value::borrowed(left.empty() ? right : left);
  char* text = heap.array<char>(left.size() + right.size());
  std::copy(right.begin(), right.end(), std::copy(left.begin(), left.end(), text));
  return Value::borrowed({text, left.size() + right.size()});
}

Value repeated(Heap& heap, Value sequence, std::int64_t times) {
  if (!sequence.truthy()) return sequence.is_list() ? Value::list(List::make(heap)) : sequence;
  if (times < 0) fail(fmt::format("a {} cannot be repeated {} times", sequence.type_name(), times));
  const auto count = static_cast<std::size_t>(times);
  if (sequence.is_string()) {
    const std::string_view part = sequence.as_string();
    heap.require(count, part.size());
    char* text = heap.array<char>(count * part.size());
    const std::size_t size = count * part.size();
    if (size != 0) std::copy(part.begin(), part.end(), text);
    for (std::size_t done = part.size(); done < size; done *= 2)
      std::copy_n(text, std::min(done, size - done), text + done);
    return Value::borrowed(size != 0 ? std::string_view(text, size) : "");
  }
  const List& part = sequence.as_list();
  heap.require(count, part.size() * sizeof(Slot));
  List* items = List::make(heap, count * part.size());
  for (std::size_t i = 0; i < count; ++i) {
    for (const Slot& slot : part) items->push(heap, Slot{deep_copy(heap, slot.value), slot.origin});
  }
  return Value::list(items);
}

}  // namespace

Value arithmetic(Heap& heap, Arithmetic op, Value left, Value right, bool narrow) {
  if (left.is_int() && right.is_int() && op != Arithmetic::kDivide) {
    return whole_arithmetic(op, left.as_int(), right.as_int(), narrow);
  }
  if (left.is_number() && right.is_number() && op <= Arithmetic::kPower) {
    return real_arithmetic(op, left, right, narrow);
  }
  if (op == Arithmetic::kAdd) {
    if (left.is_string() && right.is_string()) return joined_strings(heap, left.as_string(), right.as_string());
    if (left.is_list() && right.is_list()) return Value::list(List::concatenate(heap, left.as_list(), right.as_list()));
    if (left.is_list()) fail(fmt::format("can only concatenate list (not \"{}\") to list", right.type_name()));
  }
  if (op == Arithmetic::kMultiply) {
    if ((left.is_string() || left.is_list()) && right.is_int()) return repeated(heap, left, right.as_int());
    if ((right.is_string() || right.is_list()) && left.is_int()) return repeated(heap, right, left.as_int());
  }
  fail(fmt::format("unsupported operand type(s) for {}: '{}' and '{}'", symbol_of(op), left.type_name(),
                   right.type_name()));
}

}  // namespace crosscheck::kcl
