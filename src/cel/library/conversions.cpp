#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <limits>

#include "base/double_chars.h"
#include "base/duration.h"
#include "base/encoding.h"
#include "base/unicode.h"
#include "cel/library/library.h"

namespace crosscheck::cel {
namespace {

constexpr double kTwoTo63 = 9223372036854775808.0;

Value conversion_error(const Value& from, std::string_view to) {
  return Value::error(fmt::format("type conversion error from '{}' to '{}'", from.type_name(), to));
}

template <typename T>
std::optional<T> read_number(std::string_view text) {
  if (std::is_signed_v<T> && text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T number{};
  std::from_chars_result read{};
  if constexpr (std::is_floating_point_v<T>) {
    read = double_from_chars(text.begin(), text.end(), number);
  } else {
    read = std::from_chars(text.begin(), text.end(), number);
  }
  return read.ec == std::errc() && read.ptr == text.end() ? std::optional(number) : std::nullopt;
}

Value convert_to_int(const Call& call) {
  const Value& from = call[0];
  if (from.is(Kind::kString)) {
    const std::optional<int64_t> number = read_number<int64_t>(from.text());
    return number ? Value::integer(*number) : conversion_error(from, "int");
  }
  if (from.is(Kind::kDouble)) {
    return std::fabs(from.as_double()) < kTwoTo63 ? Value::integer(static_cast<int64_t>(from.as_double()))
                                                  : Value::error("integer overflow");
  }
  if (from.is(Kind::kTimestamp)) return Value::integer(from.as_timestamp().seconds);
  return from.is(Kind::kUint) && from.as_int() < 0 ? Value::error("integer overflow") : Value::integer(from.as_int());
}

Value convert_to_uint(const Call& call) {
  const Value& from = call[0];
  if (from.is(Kind::kString)) {
    const std::optional<uint64_t> number = read_number<uint64_t>(from.text());
    return number ? Value::unsigned_integer(*number) : conversion_error(from, "uint");
  }
  if (from.is(Kind::kUint)) return from;
  if (!(from.as_double() >= 0 && from.as_double() < 2 * kTwoTo63)) return Value::error("unsigned integer overflow");
  return Value::unsigned_integer(from.is(Kind::kInt) ? from.as_uint() : static_cast<uint64_t>(from.as_double()));
}

Value convert_to_double(const Call& call) {
  const std::optional<double> number = call[0].is_number() ? call[0].as_double() : read_number<double>(call[0].text());
  return number ? Value::real(*number) : conversion_error(call[0], "double");
}

Value convert_to_string(const Call& call) {
  const Value& from = call[0];
  switch (from.kind()) {
    case Kind::kUint:
      return Value::string(std::to_string(from.as_uint()));
    case Kind::kTimestamp:
      return Value::string(format_timestamp(from.as_timestamp()));
    case Kind::kDuration:
      return Value::string(format_seconds(from.as_int()));
    case Kind::kBytes:
      return is_valid_utf8(from.text()) ? Value::string(std::string(from.text()))
                                        : Value::error("invalid UTF-8 in bytes, cannot convert to string");
    default:
      return Value::string(to_string(from));
  }
}

Value convert_to_bool(const Call& call) {
  const std::string_view text = call[0].text();
  if (text == "1" || text == "t" || text == "T" || text == "true" || text == "True" || text == "TRUE")
    return Value::boolean(true);
  if (text == "0" || text == "f" || text == "F" || text == "false" || text == "False" || text == "FALSE")
    return Value::boolean(false);
  return conversion_error(call[0], "bool");
}

bool is_zero_value(const Value& value) {
  switch (value.kind()) {
    case Kind::kNull:
      return true;
    case Kind::kDouble:
      return value.as_double() == 0;
    case Kind::kBool:
    case Kind::kInt:
    case Kind::kUint:
    case Kind::kDuration:
      return value.as_int() == 0;
    case Kind::kTimestamp:
      return value.as_timestamp() == parse_date("0001-01-01");
    default:
      return !value.is(Kind::kOptional) && value.size() == 0;
  }
}

Value unwrap_optionals(const Call& call) {
  std::vector<Value> present;
  for (const Value& item : call[0].as_list().items()) {
    if (!item.is(Kind::kOptional)) return no_such_overload();
    if (item.as_optional() != nullptr) present.push_back(*item.as_optional());
  }
  return Value::list(std::move(present));
}

void add_optionals(Library& library) {
  library.add("optional.of(A) optional(A)", [](const Call& call) { return Value::some(call[0]); });
  library.add("optional.ofNonZeroValue(A) optional(A)",
              [](const Call& call) { return is_zero_value(call[0]) ? Value::none() : Value::some(call[0]); });
  library.add("optional.none() optional(A)", [](const Call& /*call*/) { return Value::none(); });
  library.add("optional(A)::hasValue() bool",
              [](const Call& call) { return Value::boolean(call[0].as_optional() != nullptr); });
  library.add("optional(A)::value() A", [](const Call& call) {
    return call[0].as_optional() != nullptr ? *call[0].as_optional() : Value::error("optional.none() dereference");
  });
  library.add("optional.unwrap(list(optional(A))) list(A)", unwrap_optionals);
  library.add("list(optional(A))::unwrapOpt() list(A)", unwrap_optionals);
}

}  // namespace

void add_conversions(Library& library) {
  const Function identity = [](const Call& call) { return call[0]; };
  library.add_each({"bool", "string", "bytes", "timestamp", "duration"}, "$($) $", identity);
  library.add("dyn(A) dyn", identity);
  library.add("type(A) type", [](const Call& call) { return Value::type(call[0].type_name()); });
  library.add_each({"int", "uint", "double", "string", "timestamp", "duration"}, "int($) int", convert_to_int);
  library.add_each({"int", "uint", "double", "string"}, "uint($) uint", convert_to_uint);
  library.add_each({"int", "uint", "double", "string"}, "double($) double", convert_to_double);
  library.add_each({"bool", "int", "uint", "double", "timestamp", "duration"}, "string($) string", convert_to_string);
  library.add("string(bytes) string", convert_to_string, scans_first);
  library.add("bool(string) bool", convert_to_bool);
  library.add(
      "bytes(string) bytes", [](const Call& call) { return Value::bytes(std::string(call[0].text())); }, scans_first);
  library.add("timestamp(int) timestamp", [](const Call& call) { return Value::timestamp({call[0].as_int(), 0}); });
  library.add("timestamp(string) timestamp", [](const Call& call) {
    const std::optional<Timestamp> time = parse_timestamp(call[0].text());
    return time ? Value::timestamp(*time) : conversion_error(call[0], "google.protobuf.Timestamp");
  });
  library.add("duration(string) duration", [](const Call& call) {
    const auto duration = parse_duration(call[0].text());
    return duration ? Value::duration(duration->count()) : conversion_error(call[0], "google.protobuf.Duration");
  });
  library.add(
      "~base64.encode(bytes) string", [](const Call& call) { return Value::string(base64_encode(call[0].text())); },
      scans_first);
  library.add(
      "~base64.decode(string) bytes",
      [](const Call& call) {
        std::string padded(call[0].text());
        padded.append((4 - padded.size() % 4) % 4, '=');
        const std::optional<std::string> bytes = base64_decode(padded);
        return bytes ? Value::bytes(*bytes) : Value::error("illegal base64 data");
      },
      scans_first);
  add_optionals(library);
}

}  // namespace crosscheck::cel
