#include <algorithm>
#include <functional>
#include <limits>

#include "cel/library/library.h"

namespace crosscheck::cel {
namespace {

Value number_value(int64_t number) { return Value::integer(number); }
Value number_value(uint64_t number) { return Value::unsigned_integer(number); }

template <typename T>
Value integer_arithmetic(char symbol, T left, T right) {
  T result = 0;
  bool overflow = false;
  if (symbol == '+') {
    overflow = __builtin_add_overflow(left, right, &result);
  } else if (symbol == '-') {
    overflow = __builtin_sub_overflow(left, right, &result);
  } else if (symbol == '*') {
    overflow = __builtin_mul_overflow(left, right, &result);
  } else if (right == 0) {
    return Value::error(symbol == '/' ? "division by zero" : "modulus by zero");
  } else {
    overflow = std::is_signed_v<T> && left == std::numeric_limits<T>::min() && right == static_cast<T>(-1);
    if (!overflow) result = symbol == '/' ? left / right : left % right;
  }
  return overflow ? Value::error("integer overflow") : number_value(result);
}

Value arithmetic(char symbol, const Value& left, const Value& right) {
  if (left.is(Kind::kUint)) return integer_arithmetic(symbol, left.as_uint(), right.as_uint());
  if (!left.is(Kind::kDouble)) {
    const Value result = integer_arithmetic(symbol, left.as_int(), right.as_int());
    return left.is(Kind::kDuration) && !result.is_error() ? Value::duration(result.as_int()) : result;
  }
  const double a = left.as_double();
  const double b = right.as_double();
  if (symbol == '+' || symbol == '-') return Value::real(symbol == '+' ? a + b : a - b);
  return Value::real(symbol == '*' ? a * b : a / b);
}

template <char Symbol>
Value calculate(const Call& call) {
  return arithmetic(Symbol, call[0], call[1]);
}

template <typename Relation>
Value relate(const Call& call) {
  const std::optional<int> order = compare(call[0], call[1]);
  return order ? Value::boolean(Relation()(*order, 0)) : Value::error("NaN values cannot be ordered");
}

uint64_t scans_shorter(const Call& call, const Value& /*result*/) {
  return scan_cost(std::min(call[0].size(), call[1].size()));
}

template <typename Relation>
void add_relation(Library& library, const std::string& name) {
  library.add_each({"bool", "timestamp", "duration"}, name + "($,$) bool", relate<Relation>);
  library.add_each({"string", "bytes"}, name + "($,$) bool", relate<Relation>, scans_shorter);
  for (const char* left : {"int", "uint", "double"}) {
    library.add_each({"int", "uint", "double"}, name + "(" + left + ",$) bool", relate<Relation>);
  }
}

Value concatenate_text(const Call& call) {
  std::string text(call[0].text());
  text += call[1].text();
  return call[0].is(Kind::kString) ? Value::string(std::move(text)) : Value::bytes(std::move(text));
}

}  // namespace

Value add_values(const Value& left, const Value& right) {
  return left.kind() == right.kind() ? arithmetic('+', left, right) : no_such_overload();
}

void add_operators(Library& library) {
  library.add("!_(bool) bool", [](const Call& call) { return Value::boolean(call[0].is_false()); });
  library.add("-_(int) int", [](const Call& call) { return arithmetic('-', Value::integer(0), call[0]); });
  library.add("-_(double) double", [](const Call& call) { return Value::real(-call[0].as_double()); });

  library.add_each({"int", "uint", "double", "duration"}, "_+_($,$) $", calculate<'+'>);
  library.add_each({"int", "uint", "double", "duration"}, "_-_($,$) $", calculate<'-'>);
  library.add_each({"int", "uint", "double"}, "_*_($,$) $", calculate<'*'>);
  library.add_each({"int", "uint", "double"}, "_/_($,$) $", calculate<'/'>);
  library.add_each({"int", "uint"}, "_%_($,$) $", calculate<'%'>);
  library.add_each({"string", "bytes"}, "_+_($,$) $", concatenate_text,
                   [](const Call& /*call*/, const Value& result) { return scan_cost(result.size()); });
  library.add("_+_(list(A),list(A)) list(A)",
              [](const Call& call) { return call[0].as_list().concatenate(call[1].as_list()); });

  library.add(
      "_==_(A,A) bool", [](const Call& call) { return Value::boolean(equals(call[0], call[1])); }, scans_shorter);
  library.add(
      "_!=_(A,A) bool", [](const Call& call) { return Value::boolean(!equals(call[0], call[1])); }, scans_shorter);
  add_relation<std::less<>>(library, "_<_");
  add_relation<std::less_equal<>>(library, "_<=_");
  add_relation<std::greater<>>(library, "_>_");
  add_relation<std::greater_equal<>>(library, "_>=_");

  library.add(
      "@in(A,list(A)) bool", [](const Call& call) { return Value::boolean(call[1].as_list().contains(call[0])); },
      [](const Call& call, const Value& /*result*/) { return call[1].size(); });
  library.add("@in(A,map(A,B)) bool",
              [](const Call& call) { return Value::boolean(call[1].as_map().find(call[0]).has_value()); });

  for (const char* signature : {"size($) int", "$::size() int"}) {
    library.add_each({"string", "bytes", "list(A)", "map(A,B)"}, signature,
                     [](const Call& call) { return Value::integer(static_cast<int64_t>(call[0].size())); });
  }
}

}  // namespace crosscheck::cel
