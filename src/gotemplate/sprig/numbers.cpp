#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "gotemplate/literals.h"
#include "gotemplate/printf.h"
#include "gotemplate/sprig/topics.h"

namespace crosscheck::gotemplate::sprig {
namespace {

__extension__ using Wide = __int128;

/// Applies the operator from left to right. Results wrap, as in Go.
Value fold_integers(std::span<const Value> operands, char op) {
  Wide total = operands.empty() ? 0 : to_int(operands[0]);
  for (std::size_t i = 1; i < operands.size(); ++i) {
    const Wide next = to_int(operands[i]);
    if (next == 0 && (op == '/' || op == '%')) throw Error("integer divide by zero");
    total = static_cast<std::int64_t>(op == '+'   ? total + next
                                      : op == '-' ? total - next
                                      : op == '*' ? total * next
                                      : op == '/' ? total / next
                                      : op == '%' ? total % next
                                      : op == '<' ? std::min(total, next)
                                                  : std::max(total, next));
  }
  return Value::int64(static_cast<std::int64_t>(total));
}

/// Sprig computes with decimals, so that 0.1 + 0.2 is 0.3. This one keeps at least 18 digits of each result.
struct Decimal {
  static constexpr Wide kHalfCapacity = 1'000'000'000'000'000'000;
  static constexpr Wide kCapacity = kHalfCapacity * kHalfCapacity;
  static constexpr int kQuotientPlaces = 16;

  static Decimal of(double number) {
    if (!std::isfinite(number)) throw Error("cannot compute with " + go_format_float(number, 'g', -1));
    const std::string text = replace_all(go_format_float(number, 'e', -1), ".", "");
    const std::size_t mark = text.find('e');
    return {*parse_int(text.substr(0, mark)),
            std::stoi(text.substr(mark + 1)) - static_cast<int>(mark) + (text[0] == '-' ? 2 : 1)};
  }

  static Wide magnitude(Wide number) { return number < 0 ? -number : number; }

  /// Rounds to a larger exponent, halves away from zero.
  void coarsen(int wanted) {
    for (; exponent < wanted; ++exponent) digits = (digits + (exponent + 1 < wanted ? 0 : digits < 0 ? -5 : 5)) / 10;
  }

  void refine(int wanted) {
    for (; exponent > wanted && magnitude(digits) < kCapacity; --exponent) digits *= 10;
  }

  void shorten(Wide limit) {
    while (magnitude(digits) >= limit) coarsen(exponent + 1);
  }

  void apply(char op, Decimal other) {
    if (op == '*') {
      shorten(kHalfCapacity * 100);
      *this = {digits * other.digits, exponent + other.exponent};
    } else if (op == '/') {
      if (other.digits == 0) throw Error("decimal division by 0");
      refine(other.exponent - kQuotientPlaces - 1);
      *this = {digits / other.digits, exponent - other.exponent};
      coarsen(-kQuotientPlaces);
    } else {
      refine(other.exponent);
      other.refine(exponent);
      coarsen(other.exponent);
      other.coarsen(exponent);
      digits += op == '+' ? other.digits : -other.digits;
    }
    shorten(kCapacity);
  }

  double to_double() const { return std::strtod(fmt::format("{}e{}", digits, exponent).c_str(), nullptr); }

  Wide digits = 0;
  int exponent = 0;
};

Value fold_decimals(std::span<const Value> operands, char op) {
  Decimal total = Decimal::of(operands.empty() ? 0 : to_float(operands[0]));
  for (std::size_t i = 1; i < operands.size(); ++i) total.apply(op, Decimal::of(to_float(operands[i])));
  return total.to_double();
}

Value extreme_float(const Call& call, bool largest) {
  double best = to_float(call[0]);
  for (const Value& value : call.args)
    best = largest ? std::max(best, to_float(value)) : std::min(best, to_float(value));
  return best;
}

/// The fraction of a negative number is negative, so it always rounds down.
Value round_to_places(Call& call) {
  const double scale = std::pow(10.0, static_cast<double>(call.integer(1)));
  const double scaled = to_float(call[0]) * scale;
  const double threshold = call.args.size() > 2 ? call[2].as_float() : 0.5;
  return (scaled - std::trunc(scaled) >= threshold ? std::ceil(scaled) : std::floor(scaled)) / scale;
}

Value counted(Wide start, Wide stop, Wide step) {
  List numbers;
  for (Wide i = start; step > 0 ? i < stop : step < 0 && i > stop; i += step) {
    if (numbers.size() == kMaxListItems)
      throw Error(fmt::format("the list is longer than the limit of {}", kMaxListItems));
    numbers.push_back(Value::integer(static_cast<std::int64_t>(i)));
  }
  return Value::list(std::move(numbers), Element::kInt);
}

/// As the shell's `seq`.
Value sequence(Call& call) {
  const std::size_t count = call.args.size();
  if (count == 0 || count > 3) return "";
  const Wide start = count > 1 ? call.integer(0) : 1;
  const Wide end = call.integer(count - 1);
  const int direction = end < start ? -1 : 1;
  return join(to_strings(counted(start, end + direction, count == 3 ? call.integer(1) : direction)), " ");
}

std::int64_t digits_in_base(std::string_view text, int base) {
  return parse_int(text.substr(text.starts_with('+') ? 1 : 0), base).value_or(0);
}

}  // namespace

void add_numbers(Functions& functions) {
  const std::initializer_list<Definition> definitions = {
      {"int", "a", [](Call& c) -> Value { return Value::integer(to_int(c[0])); }},
      {"int64", "a", [](Call& c) -> Value { return Value::int64(to_int(c[0])); }},
      {"float64", "a", [](Call& c) -> Value { return to_float(c[0]); }},
      {"atoi", "s", [](Call& c) -> Value { return Value::integer(digits_in_base(c.str(0), 10)); }},
      {"toDecimal", "a", [](Call& c) -> Value { return Value::int64(digits_in_base(go_text(c[0]), 8)); }},
      {"add", "a*", [](Call& c) -> Value { return fold_integers(c.args, '+'); }},
      {"add1", "a",
       [](Call& c) -> Value {
         return fold_integers(List{c[0], Value::integer(1)}, '+');
       }},
      {"sub", "aa", [](Call& c) -> Value { return fold_integers(c.args, '-'); }},
      {"mul", "aa*", [](Call& c) -> Value { return fold_integers(c.args, '*'); }},
      {"div", "aa", [](Call& c) -> Value { return fold_integers(c.args, '/'); }},
      {"mod", "aa", [](Call& c) -> Value { return fold_integers(c.args, '%'); }},
      {"min", "aa*", [](Call& c) -> Value { return fold_integers(c.args, '<'); }},
      {"max", "aa*", [](Call& c) -> Value { return fold_integers(c.args, '>'); }, "biggest"},
      {"addf", "a*", [](Call& c) -> Value { return fold_decimals(c.args, '+'); }},
      {"add1f", "a",
       [](Call& c) -> Value {
         return fold_decimals(List{c[0], Value::integer(1)}, '+');
       }},
      {"subf", "aa*", [](Call& c) -> Value { return fold_decimals(c.args, '-'); }},
      {"mulf", "aa*", [](Call& c) -> Value { return fold_decimals(c.args, '*'); }},
      {"divf", "aa*", [](Call& c) -> Value { return fold_decimals(c.args, '/'); }},
      {"minf", "aa*", [](Call& c) -> Value { return extreme_float(c, false); }},
      {"maxf", "aa*", [](Call& c) -> Value { return extreme_float(c, true); }},
      {"floor", "a", [](Call& c) -> Value { return std::floor(to_float(c[0])); }},
      {"ceil", "a", [](Call& c) -> Value { return std::ceil(to_float(c[0])); }},
      {"round", "aif*", round_to_places},
      {"until", "i", [](Call& c) -> Value { return counted(0, c.integer(0), c.integer(0) < 0 ? -1 : 1); }},
      {"untilStep", "iii", [](Call& c) -> Value { return counted(c.integer(0), c.integer(1), c.integer(2)); }},
      {"seq", "i*", sequence},
  };
  add(functions, definitions);
}

}  // namespace crosscheck::gotemplate::sprig
