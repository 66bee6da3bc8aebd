#include <cmath>
#include <functional>
#include <limits>

#include "cel/library/library.h"

namespace crosscheck::cel {
namespace {

Value with_bits(const Value& like, uint64_t bits) {
  return like.is(Kind::kInt) ? Value::integer(static_cast<int64_t>(bits)) : Value::unsigned_integer(bits);
}

template <typename Operation>
Value bitwise(const Call& call) {
  return with_bits(call[0], Operation()(call[0].as_uint(), call[1].as_uint()));
}

template <bool Left>
Value shift_bits(const Call& call) {
  if (call[1].as_int() < 0) return Value::error("negative offset in a bit shift");
  if (call[1].as_int() >= 64) return with_bits(call[0], 0);
  return with_bits(call[0], Left ? call[0].as_uint() << call[1].as_uint() : call[0].as_uint() >> call[1].as_uint());
}

template <int Sign>
Value extreme_number(const Call& call) {
  const std::vector<Value> numbers = call[0].is(Kind::kList) ? call[0].as_list().items() : std::vector<Value>{call[0]};
  if (numbers.empty()) return Value::error("the list must not be empty");
  Value best = numbers[0];
  for (const Value& number : numbers) {
    if (!number.is_number()) return no_such_overload();
    if (compare(number, best) == Sign) best = number;
  }
  return best;
}

Value absolute_value(const Call& call) {
  if (call[0].is(Kind::kDouble)) return Value::real(std::fabs(call[0].as_double()));
  if (call[0].is(Kind::kUint) || call[0].as_int() >= 0) return call[0];
  return call[0].as_int() == std::numeric_limits<int64_t>::min() ? Value::error("integer overflow")
                                                                 : Value::integer(-call[0].as_int());
}

Value sign_of(const Call& call) {
  const std::optional<int> sign = compare(call[0], Value::integer(0));
  if (!sign) return call[0];
  return call[0].is(Kind::kDouble) ? Value::real(*sign) : with_bits(call[0], static_cast<uint64_t>(*sign));
}

}  // namespace

void add_math(Library& library) {
  const std::initializer_list<std::string_view> numbers = {"int", "uint", "double"};
  library.add_each(numbers, "~math.least($) $", extreme_number<-1>);
  library.add_each(numbers, "~math.greatest($) $", extreme_number<1>);
  library.add("~math.least(list(A)) A", extreme_number<-1>, traverses_first);
  library.add("~math.greatest(list(A)) A", extreme_number<1>, traverses_first);
  library.add_each(numbers, "~math.abs($) $", absolute_value);
  library.add_each(numbers, "~math.sign($) $", sign_of);
  library.add_each(numbers, "~math.sqrt($) double",
                   [](const Call& call) { return Value::real(std::sqrt(call[0].as_double())); });
  library.add("~math.ceil(double) double",
              [](const Call& call) { return Value::real(std::ceil(call[0].as_double())); });
  library.add("~math.floor(double) double",
              [](const Call& call) { return Value::real(std::floor(call[0].as_double())); });
  library.add("~math.round(double) double",
              [](const Call& call) { return Value::real(std::round(call[0].as_double())); });
  library.add("~math.trunc(double) double",
              [](const Call& call) { return Value::real(std::trunc(call[0].as_double())); });
  library.add("~math.isNaN(double) bool",
              [](const Call& call) { return Value::boolean(std::isnan(call[0].as_double())); });
  library.add("~math.isInf(double) bool",
              [](const Call& call) { return Value::boolean(std::isinf(call[0].as_double())); });
  library.add("~math.isFinite(double) bool",
              [](const Call& call) { return Value::boolean(std::isfinite(call[0].as_double())); });

  const std::initializer_list<std::string_view> integers = {"int", "uint"};
  library.add_each(integers, "~math.bitAnd($,$) $", bitwise<std::bit_and<>>);
  library.add_each(integers, "~math.bitOr($,$) $", bitwise<std::bit_or<>>);
  library.add_each(integers, "~math.bitXor($,$) $", bitwise<std::bit_xor<>>);
  library.add_each(integers, "~math.bitNot($) $",
                   [](const Call& call) { return with_bits(call[0], ~call[0].as_uint()); });
  library.add_each(integers, "~math.bitShiftLeft($,int) $", shift_bits<true>);
  library.add_each(integers, "~math.bitShiftRight($,int) $", shift_bits<false>);
}

}  // namespace crosscheck::cel
