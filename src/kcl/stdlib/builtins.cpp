#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

#include "base/text.h"
#include "base/unicode.h"
#include "kcl/eval/operators.h"
#include "kcl/output/plan.h"
#include "kcl/output/text.h"
#include "kcl/stdlib/arguments.h"
#include "kcl/stdlib/conversions.h"
#include "kcl/stdlib/tables.h"

namespace crosscheck::kcl::stdlib {
namespace {

__extension__ using WideInt = __int128;

Value builtin_print(Call& call) {
  std::string line;
  for (const Value& value : call.args) {
    if (&value != call.args.data()) line += ' ';
    append_text(line, for_output(call, value));
  }
  append_text(line, for_output(call, call.kwarg("end").value_or(Value::borrowed("\n"))));
  call.runtime.print(line);
  return Value::none();
}

/// A string's length is in bytes.
Value builtin_len(Call& call) {
  const Value value = required(call, 0, "inval");
  if (!value.is_string() && !value.is_collection()) {
    fail(fmt::format("object of type '{}' has no len()", value.type_name()));
  }
  return Value::integer(static_cast<std::int64_t>(value.is_string() ? value.as_string().size()
                                                  : value.is_list() ? value.as_list().size()
                                                                    : value.as_dict().size()));
}

Value builtin_str(Call& call) {
  const Value value = call.arg(0, "x").value_or(Value::borrowed(""));
  return value.is_string() ? value : call.string(to_text(for_output(call, value)));
}

Value builtin_list(Call& call) {
  ListBuilder list(call);
  if (call.args.empty()) return list.value();
  for (const Slot& slot : iterate(call, required(call, 0, "x"))) list.add(slot);
  return list.value();
}

/// Whether a list item or a dict's value has this truth.
bool has_truth(Call& call, Value collection, bool truth) {
  const auto matches = [&](const auto& holder) {
    call.runtime.spend(1);
    return holder.value.truthy() == truth;
  };
  if (collection.is_list()) return std::any_of(collection.as_list().begin(), collection.as_list().end(), matches);
  return collection.is_config() && std::any_of(collection.as_dict().begin(), collection.as_dict().end(), matches);
}

/// The engine has the test the wrong way round for schema instances.
Value builtin_all_true(Call& call) {
  const Value value = required(call, 0, "inval");
  return Value::boolean(value.is_collection() && !has_truth(call, value, value.is_schema()));
}

/// Like the engine's, it depends on the order of keys, so `isunique` takes reordered dicts for different ones.
std::size_t hash_of(Call& call, Value value, int depth) {
  check_value_depth(depth);
  call.runtime.spend(1);
  if (value.is_number()) return std::hash<double>()(value.as_number());
  std::size_t hash = key_of(call.heap, value).hash();
  const auto mix = [&](std::size_t part) { hash = (hash ^ part) * 0x100000001B3U; };
  if (value.is_list()) {
    for (const Slot& slot : value.as_list()) mix(hash_of(call, slot.value, depth + 1));
  } else if (value.is_config()) {
    for (const Entry& entry : value.as_dict()) {
      mix(entry.key.hash());
      mix(hash_of(call, entry.value, depth + 1));
    }
  }
  return hash;
}

Value builtin_isunique(Call& call) {
  const Value list = required(call, 0, "inval");
  if (!list.is_list()) return Value::boolean(false);
  constexpr std::size_t kStepsPerRememberedItem = 8;
  call.runtime.spend(list.as_list().size() * kStepsPerRememberedItem);
  std::unordered_multimap<std::size_t, Value> seen;
  for (const Slot& slot : list.as_list()) {
    const std::size_t hash = hash_of(call, slot.value, 0);
    for (auto [other, end] = seen.equal_range(hash); other != end; ++other) {
      call.runtime.spend(1);
      if (equal(call.heap, other->second, slot.value)) return Value::boolean(false);
    }
    seen.emplace(hash, slot.value);
  }
  return Value::boolean(true);
}

/// As `iterate`, but right for any string.
std::vector<Slot> comparable_items(Call& call, Value iterable) {
  return iterate(call, iterable, iterable.is_string() ? count_code_points(iterable.as_string()) : SIZE_MAX);
}

bool sorts_before(Value a, Value b) {
  if (a.is_string() && b.is_string()) return a.as_string() < b.as_string();
  if (a.is_int() && b.is_int()) return a.as_int() < b.as_int();
  if (!a.is_number() || !b.is_number() || std::isnan(a.as_number()) || std::isnan(b.as_number())) {
    fail(fmt::format("cannot compare {} and {}", a.type_name(), b.type_name()));
  }
  return a.as_number() < b.as_number();
}

Value builtin_sorted(Call& call) {
  const Value value = required(call, 0, "inval");
  if (!value.is_string() && !value.is_list() && !value.is_dict()) fail("sorted only for str|list|dict type");
  std::vector<Slot> slots = comparable_items(call, value);
  const bool reverse = flag_argument(call, 1, "reverse");
  WalkLimit limit(call.heap);
  std::stable_sort(slots.begin(), slots.end(), [&](const Slot& a, const Slot& b) {
    limit.visit(0);
    limit.compare_text(a.value.string_or_empty());
    return reverse ? sorts_before(b.value, a.value) : sorts_before(a.value, b.value);
  });
  ListBuilder list(call, slots.size());
  for (const Slot& slot : slots) list.add(Slot{deep_copy(call.heap, slot.value), slot.origin});
  return list.value();
}

Value extreme(Call& call, Ordering better) {
  if (call.args.empty()) fail("max() and min() need at least one argument");
  std::vector<Slot> slots;
  if (call.args.size() == 1) {
    slots = comparable_items(call, call.args[0]);
    if (slots.empty()) fail(fmt::format("arg is an empty {}", call.args[0].type_name()));
  } else {
    for (const Value& value : call.args) slots.push_back({value, {}});
  }
  Value best = slots.front().value;
  for (const Slot& slot : slots) {
    if (ordered(call.heap, better, slot.value, best)) best = slot.value;
  }
  return best;
}

Value builtin_sum(Call& call) {
  const Value list = required(call, 0, "iterable");
  if (!list.is_list()) return {};
  Value total = call.arg(1, "start").value_or(Value::integer(0));
  if (total.is_string()) fail("sum() can't sum strings");
  for (const Slot& slot : iterate(call, list)) {
    total = arithmetic(call.heap, Arithmetic::kAdd, total, slot.value, call.runtime.settings().strict_range_check);
  }
  return total;
}

Value builtin_zip(Call& call) {
  if (call.args.empty()) fail("zip() needs at least one argument");
  std::size_t rows = SIZE_MAX;
  for (const Value& value : call.args) {
    rows = std::min(rows, value.is_string() ? value.as_string().size() : iterate(call, value).size());
  }
  std::vector<std::vector<Slot>> columns;
  columns.reserve(call.args.size());
  for (const Value& value : call.args) columns.push_back(iterate(call, value, rows));
  ListBuilder result(call, rows);
  for (std::size_t i = 0; i < rows; ++i) {
    ListBuilder row(call, columns.size());
    for (const std::vector<Slot>& column : columns) row.add(column[i]);
    result.add(row.value());
  }
  return result.value();
}

Value builtin_range(Call& call) {
  std::optional<Value> start = call.arg(0, "start");
  std::optional<Value> stop = call.arg(1, "stop");
  if (!start) return {};
  const Value step = stop ? call.arg(2, "step").value_or(Value::integer(1)) : Value::integer(1);
  if (!stop) stop = std::exchange(start, Value::integer(0));
  if (!start->is_int() || !stop->is_int() || !step.is_int()) return {};
  const WideInt stride = step.as_int();
  if (stride == 0) fail("range() step argument must not be zero");
  const WideInt span = WideInt{stop->as_int()} - start->as_int() + stride + (stride > 0 ? -1 : 1);
  const auto count = static_cast<std::size_t>(std::max<WideInt>(span / stride, 0));
  call.heap.require(count, sizeof(Slot));
  ListBuilder list(call, count);
  for (std::size_t i = 0; i < count; ++i) {
    list.add(Value::integer(static_cast<std::int64_t>(start->as_int() + stride * static_cast<WideInt>(i))));
  }
  return list.value();
}

Value builtin_reduce(Call& call) {
  const Value reducer = required(call, 0, "reducer");
  if (!reducer.is_function() || reducer.as_function().native != nullptr) {
    fail("reduce() argument 'reducer' must be a function");
  }
  const List& list = list_argument(call, 1, "list");
  std::optional<Value> total = call.arg(2, "initial");
  call.runtime.spend(list.size());
  for (const Slot& slot : std::vector<Slot>(list.begin(), list.end())) {
    total = total ? call.runtime.call(reducer, std::array{*total, slot.value}) : slot.value;
  }
  if (total) return *total;
  const std::string type = call.runtime.parameter_type(reducer, 0);
  if (!type.empty() && type != "any" && !has_substring(type, "None")) {
    fail(fmt::format("reduce() empty list with no initial value and non-nullable accumulator type '{}'", type));
  }
  return Value::none();
}

Value in_radix(Call& call, char radix) {
  const Value value = required(call, 0, "number");
  if (!value.is_int()) return {};
  const std::int64_t number = value.as_int();
  const std::uint64_t size = number < 0 ? 0 - static_cast<std::uint64_t>(number) : static_cast<std::uint64_t>(number);
  const std::string digits = radix == 'x'   ? fmt::format("{:x}", size)
                             : radix == 'o' ? fmt::format("{:o}", size)
                                            : fmt::format("{:b}", size);
  return call.string(fmt::format("{}0{}{}", number < 0 ? "-" : "", radix, digits));
}

Value builtin_abs(Call& call) {
  const Value value = required(call, 0, "inval");
  if (value.is_float()) return Value::floating(std::fabs(value.as_float()));
  if (!value.is_int()) return {};
  return Value::integer(value.as_int() < 0 && value.as_int() != INT64_MIN ? -value.as_int() : value.as_int());
}

Value builtin_ord(Call& call) {
  const Value value = required(call, 0, "c");
  if (!value.is_string()) return {};
  call.runtime.spend(value.as_string().size() / kBytesScannedPerStep);
  if (count_code_points(value.as_string()) != 1) {
    fail(fmt::format(" ord() expected string of length 1, but string of length {} found", value.as_string().size()));
  }
  std::size_t position = 0;
  return Value::integer(next_code_point(value.as_string(), position));
}

Value builtin_multiplyof(Call& call) {
  const Value a = required(call, 0, "a");
  const Value b = required(call, 1, "b");
  if (!a.is_int() || !b.is_int()) return {};
  if (b.as_int() == 0) fail("attempt to calculate the remainder with a divisor of zero");
  return Value::boolean(WideInt{a.as_int()} % b.as_int() == 0);
}

Value modular_power(Value x, Value y, std::int64_t modulus) {
  if (modulus == 0) fail("pow() 3rd argument cannot be 0");
  if (!x.is_int() || !y.is_int()) fail("pow() 3rd argument not allowed unless all arguments are integers");
  if (y.as_int() < 0) fail("pow() 2nd argument cannot be negative when 3rd argument specified");
  WideInt result = 1;
  WideInt base = x.as_int();
  for (std::int64_t exponent = y.as_int(); exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = result * base % modulus;
    base = base * base % modulus;
  }
  return Value::integer(static_cast<std::int64_t>(result));
}

Value builtin_pow(Call& call) {
  const Value x = required(call, 0, "x");
  const Value y = required(call, 1, "y");
  if (const Value z = call.arg(2, "z").value_or(Value()); z.is_int()) return modular_power(x, y, z.as_int());
  if (!x.is_number() || !y.is_number()) return {};
  const double power = std::pow(x.as_number(), y.as_number());
  return x.is_int() && y.is_int() && y.as_int() >= 0 ? Value::integer(saturate(power)) : Value::floating(power);
}

/// Halves go away from zero with no digits, and to the even neighbour with some.
Value builtin_round(Call& call) {
  constexpr double kLargestExactPower = 22;
  const Value value = required(call, 0, "number");
  const Value digits = call.arg(1, "ndigits").value_or(Value());
  if (!value.is_number()) return {};
  if (!digits.is_int()) return value.is_int() ? value : Value::integer(saturate(std::round(value.as_float())));
  const double number = value.as_number();
  const double places = digits.as_number();
  if (value.is_int() || places == 0) return Value::floating(std::round(number));
  const double coarse = std::pow(10.0, places > kLargestExactPower ? places - kLargestExactPower : std::fabs(places));
  const double fine = places > kLargestExactPower ? 1e22 : 1;
  const double scaled = places > 0 ? number * coarse * fine : number / coarse;
  if (places > 0 && !std::isfinite(scaled)) return value;
  const double result = places > 0 ? std::nearbyint(scaled) / fine / coarse : std::nearbyint(scaled) * coarse;
  return std::isfinite(result) ? Value::floating(result) : Value();
}

constexpr auto kBuiltins = std::to_array<LibraryEntry>({
    {{"option", read_option}, "(key: str, type?: str, required?: bool, default?: any, help?: str) -> any"},
    {{"len", builtin_len}, "(inval: str | {any:any} | [any]) -> int"},
    {{"str", builtin_str}, "(x?: any) -> str"},
    {{"int", convert_to_int}, "(number: any, base?: int) -> int"},
    {{"float", [](Call& c) { return Value::floating(convert_to_float(c, required(c, 0, "number"))); }},
     "(number: any) -> float"},
    {{"bool", [](Call& c) { return Value::boolean(required(c, 0, "x").truthy()); }}, "(x?: any) -> bool"},
    {{"list", builtin_list}, "(x?: any) -> [any]"},
    {{"dict", convert_to_dict}, "(x?: any, ...) -> {any:any}"},
    {{"typeof", [](Call& c) { return c.string(type_of(required(c, 0, "x"), flag_argument(c, 1, "full_name"))); }},
     "(x: any, full_name?: bool) -> str"},
    {{"print", builtin_print}, "(...) -> None"},
    {{"multiplyof", builtin_multiplyof}, "(a: int, b: int) -> bool"},
    {{"isunique", builtin_isunique}, "(inval: [any]) -> bool"},
    {{"isnullish", [](Call& c) { return Value::boolean(required(c, 0, "inval").is_nullish()); }},
     "(inval: any) -> bool"},
    {{"abs", builtin_abs}, "(inval: any) -> any"},
    {{"all_true", builtin_all_true}, "(inval: [any]) -> bool"},
    {{"any_true", [](Call& c) { return Value::boolean(has_truth(c, required(c, 0, "inval"), true)); }},
     "(inval: [any]) -> bool"},
    {{"hex", [](Call& c) { return in_radix(c, 'x'); }}, "(number: int) -> str"},
    {{"bin", [](Call& c) { return in_radix(c, 'b'); }}, "(number: int) -> str"},
    {{"oct", [](Call& c) { return in_radix(c, 'o'); }}, "(number: int) -> str"},
    {{"ord", builtin_ord}, "(c: str) -> int"},
    {{"sorted", builtin_sorted}, "(inval: str | {any:any} | [any], reverse?: bool) -> [any]"},
    {{"range", builtin_range}, "(start?: int, stop?: int, step?: int) -> [int]"},
    {{"max", [](Call& c) { return extreme(c, Ordering::kGreater); }}, "(...) -> any"},
    {{"min", [](Call& c) { return extreme(c, Ordering::kLess); }}, "(...) -> any"},
    {{"sum", builtin_sum}, "(iterable: [any], start?: any) -> any"},
    {{"pow", builtin_pow}, "(x: int | float, y: int | float, z?: int | float) -> int | float"},
    {{"round", builtin_round}, "(number: int | float, ndigits?: int) -> int | float"},
    {{"zip", builtin_zip}, "(...) -> [any]"},
    {{"reduce", builtin_reduce},
     "(reducer: (any, any) -> any, list: [any], initial?: any) -> any",
     &Switches::library_of_0_12_5},
});

}  // namespace

Table builtins() { return kBuiltins; }

}  // namespace crosscheck::kcl::stdlib
