#include "kcl/stdlib/conversions.h"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "base/text.h"
#include "kcl/eval/operators.h"
#include "kcl/output/numbers.h"
#include "kcl/output/text.h"
#include "kcl/stdlib/arguments.h"

namespace crosscheck::kcl::stdlib {
namespace {

std::optional<std::int64_t> parse_signed(std::string_view text, int base = 10) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return parse_int(text, base);
}

/// `12`, `3K` or `2Gi`. The engine's arithmetic wraps, which makes 0 of `5m`.
std::optional<std::int64_t> parse_int_quantity(std::string_view text) {
  const bool binary = text.ends_with('i');
  const std::size_t suffix_size = binary ? 2 : 1;
  const char letter = text.size() > suffix_size ? text[text.size() - suffix_size] : ' ';
  const std::size_t power = std::string_view("KMGTP").find(letter == 'k' ? 'K' : letter);
  const bool fraction = letter == 'n' || letter == 'u' || letter == 'm';
  if (power == std::string_view::npos && !fraction) return parse_signed(text);
  const std::optional<std::int64_t> number = parse_signed(text.substr(0, text.size() - suffix_size));
  if (!number || fraction) return number ? std::optional<std::int64_t>(0) : std::nullopt;
  auto result = static_cast<std::uint64_t>(*number);
  for (std::size_t i = 0; i <= power; ++i) result *= binary ? 1024 : 1000;
  return static_cast<std::int64_t>(result);
}

std::optional<std::int64_t> parse_in_base(std::string_view text, std::int64_t base, Version version) {
  if (base < 2 || base > 36) return std::nullopt;
  if (base == 10 || !switches(version).int_reads_any_base) {
    const std::optional<std::int64_t> quantity = parse_int_quantity(text);
    return quantity ? parse_int(std::to_string(*quantity), static_cast<int>(base)) : std::nullopt;
  }
  std::string digits(text);
  const std::size_t start = text.starts_with('-') ? 1 : 0;
  const std::string prefix = to_lower_ascii(text.substr(start, 2));
  if (prefix == "0x" || prefix == "0o" || prefix == "0b") digits.erase(start, 2);
  return parse_signed(digits, static_cast<int>(base));
}

void check_unit_range(const RuntimeSettings& settings, double value) {
  if (!settings.debug) return;
  const int bits = settings.strict_range_check ? 32 : 64;
  const double limit = std::ldexp(1.0, bits - 1);
  if (value >= limit || value < -limit) fail(fmt::format("{:.0f}: A {} bit integer overflow", value, bits));
}

std::size_t length_of_iterable(Value value) {
  if (value.is_list()) return value.as_list().size();
  if (value.is_config()) return value.as_dict().size();
  if (!value.is_string()) fail(fmt::format("'{}' object is not iterable", value.type_name()));
  return value.as_string().size();
}

/// Entries that merge like `:`.
Value dict_of_entries(const Call& call, const Dict& source) {
  Dict* dict = Dict::make(call.heap, source.size());
  for (const Entry& entry : source) {
    dict->append(call.heap, Entry{entry.key, deep_copy(call.heap, entry.value), entry.origin, EntryOp::kUnion});
  }
  return Value::dict(dict);
}

/// The engine checks that every item is a pair, but then takes the key and the value from the outer list.
Value dict_of_pairs(const Call& call, Value pairs) {
  const std::vector<Slot> slots = iterate(call, pairs);
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (const std::size_t length = length_of_iterable(slots[i].value); length != 2) {
      fail(fmt::format("dictionary update sequence element #{} has length {}; 2 is required", i, length));
    }
  }
  if (slots.size() == 1) fail("dict() cannot be made from one pair; use a dict comprehension");
  Dict* dict = Dict::make(call.heap);
  if (!slots.empty()) dict->set(call.heap, call.heap.copy(to_text(for_output(call, slots[0].value))), slots[1].value);
  return dict_of_entries(call, *dict);
}

/// Rust's own text for a scalar, which is not KCL's.
std::optional<std::string> option_text(Value value) {
  if (value.is_bool()) return value.as_bool() ? "true" : "false";
  if (!value.is_number() && !value.is_string()) return std::nullopt;
  std::string text = to_text(value);
  if (value.is_float() && text.ends_with(".0")) text.resize(text.size() - 2);
  return text;
}

std::optional<Value> option_as(const Call& call, Value value, std::string_view type) {
  if (type == "bool") {
    if (value.is_string()) return Value::boolean(value.as_string() == "True" || value.as_string() == "true");
    return value.is_bool() || value.is_number() ? Value::boolean(value.truthy()) : Value();
  }
  if (type == "int" || type == "float") {
    if (value.is_bool()) value = Value::integer(value.as_bool() ? 1 : 0);
    if (value.is_number()) return type == "int" ? Value::integer(loose_int(value)) : Value::floating(value.as_number());
    if (!value.is_string()) return std::nullopt;
    if (type == "float") return Value::floating(parse_rust_float(value.as_string()).value_or(0));
    const std::optional<std::int64_t> number = parse_signed(value.as_string());
    return number ? std::optional(Value::integer(*number)) : std::nullopt;
  }
  if (type == "str") {
    const std::optional<std::string> text = option_text(value);
    return text ? std::optional(call.string(*text)) : std::nullopt;
  }
  if (type != "list" && type != "dict") fail(fmt::format("unknown type '{}'", type));
  return (type == "list" ? value.is_list() : value.is_dict()) ? std::optional(value) : std::nullopt;
}

}  // namespace

Value convert_to_int(Call& call) {
  const Value value = required(call, 0, "number");
  if (value.is_unit()) check_unit_range(call.runtime.settings(), value.as_unit().value);
  if (value.is_number() || value.is_unit()) return Value::integer(loose_int(value));
  if (value.is_bool()) return Value::integer(value.as_bool() ? 1 : 0);
  if (!value.is_string()) fail(fmt::format("int() argument must be a string or a number, not '{}'", value.type_name()));
  call.runtime.spend(value.as_string().size() / kBytesScannedPerStep);
  const std::int64_t base = loose_int(call.arg(1, "base").value_or(Value::integer(10)));
  const std::optional<std::int64_t> number = parse_in_base(value.as_string(), base, call.runtime.version());
  if (!number) fail(fmt::format("invalid literal for int() with base {}: '{}'", base, value.as_string()));
  return Value::integer(*number);
}

double convert_to_float(const Call& call, Value value) {
  if (value.is_int()) return value.as_number();
  if (value.is_unit()) return value.as_unit().value;
  if (value.is_bool()) return value.as_bool() ? 1 : 0;
  call.runtime.spend(value.string_or_empty().size() / kBytesScannedPerStep);
  const std::optional<double> number = value.is_float() ? value.as_float() : parse_rust_float(value.string_or_empty());
  if (!number) fail(fmt::format("invalid literal for float() with base 10: '{}'", to_text(for_output(call, value))));
  if (call.runtime.settings().strict_range_check && std::fabs(*number) > std::numeric_limits<float>::max()) {
    fail("inf: A 32-bit floating point number overflow");
  }
  if (std::isinf(*number)) fail("inf: A 64-bit floating point number overflow");
  return *number;
}

Value convert_to_dict(Call& call) {
  const Value source = call.arg(0, "x").value_or(Value::dict(Dict::make(call.heap)));
  const Value dict = source.is_config() ? dict_of_entries(call, source.as_dict()) : dict_of_pairs(call, source);
  return call.kwargs == nullptr ? dict : union_of(call.heap, dict, dict_of_entries(call, *call.kwargs));
}

Value read_option(Call& call) {
  const std::string_view key = text_argument(call, 0, "key");
  std::optional<Value> value = call.runtime.option(key);
  if (!value) value = call.arg(3, "default");
  if (!value) {
    if (!flag_argument(call, 2, "required")) return Value::none();
    fail(fmt::format("option('{0}') must be initialized, try '-D {0}=?' argument", key));
  }
  const std::string_view type = call.arg(1, "type").value_or(Value()).string_or_empty();
  if (type.empty()) return *value;
  call.runtime.spend(value->string_or_empty().size() / kBytesScannedPerStep);
  const std::optional<Value> converted = option_as(call, *value, type);
  if (!converted) fail(fmt::format("cannot use '{}' as type '{}'", to_text(for_output(call, *value)), type));
  return converted->at(value->origin());
}

}  // namespace crosscheck::kcl::stdlib
