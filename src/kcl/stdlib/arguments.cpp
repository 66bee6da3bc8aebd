#include "kcl/stdlib/arguments.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/unicode.h"
#include "kcl/eval/output_size.h"

namespace crosscheck::kcl::stdlib {

Value required(const Call& call, std::size_t index, std::string_view name) {
  const std::optional<Value> value = call.arg(index, name);
  if (!value) fail(fmt::format("missing the required argument '{}'", name));
  return *value;
}

std::string_view text_argument(const Call& call, std::size_t index, std::string_view name) {
  constexpr std::size_t kBytesParsedPerStep = 4;
  const std::string_view text = required(call, index, name).string_or_empty();
  call.runtime.spend(text.size() / kBytesParsedPerStep);
  return text;
}

std::int64_t int_argument(const Call& call, std::size_t index, std::string_view name,
                          std::optional<std::int64_t> fallback) {
  if (fallback && !call.arg(index, name)) return *fallback;
  const Value value = required(call, index, name);
  if (!value.is_int()) fail(fmt::format("the argument '{}' must be an int, not {}", name, value.type_name()));
  return value.as_int();
}

const List& list_argument(const Call& call, std::size_t index, std::string_view name) {
  const Value value = required(call, index, name);
  if (!value.is_list()) fail(fmt::format("the argument '{}' must be a list, not {}", name, value.type_name()));
  return value.as_list();
}

bool flag_argument(const Call& call, std::size_t index, std::string_view name) {
  return call.arg(index, name).value_or(Value()).truthy();
}

std::int64_t loose_int(Value value) {
  if (value.is_int()) return value.as_int();
  if (value.is_float()) return saturate(value.as_float());
  return value.is_unit() ? saturate(value.as_unit().value) : 0;
}

std::int64_t saturate(double number) {
  if (std::isnan(number)) return 0;
  if (number >= 0x1p63) return INT64_MAX;
  return number <= -0x1p63 ? INT64_MIN : static_cast<std::int64_t>(number);
}

Value for_output(const Call& call, Value value) {
  pay_for_output(call.heap, value);
  return value;
}

std::vector<Slot> iterate(const Call& call, Value iterable, std::size_t limit) {
  std::vector<Slot> slots;
  if (iterable.is_list()) {
    const List& list = iterable.as_list();
    call.heap.require(std::min(limit, list.size()), sizeof(Slot));
    slots.assign(list.begin(), list.begin() + std::min(limit, list.size()));
  } else if (iterable.is_config()) {
    for (const Entry& entry : iterable.as_dict()) {
      if (slots.size() == limit) break;
      slots.push_back({Value::borrowed(entry.key.text()).at(entry.origin), entry.origin});
    }
  } else if (iterable.is_string()) {
    // The engine takes as many characters as the text has bytes.
    const std::string_view text = iterable.as_string();
    const std::size_t count = std::min(limit, text.size());
    call.heap.require(count, sizeof(Slot));
    slots.reserve(count);
    for (std::size_t position = 0; slots.size() < count;) {
      if (position == text.size()) fail("KCL cannot take apart a string that is not ASCII here; use its chars()");
      const std::size_t start = position;
      next_code_point(text, position);
      slots.push_back({Value::borrowed(text.substr(start, position - start)).at(call.origin), call.origin});
    }
  } else {
    fail(fmt::format("'{}' object is not iterable", iterable.type_name()));
  }
  call.runtime.spend(slots.size());
  return slots;
}

}  // namespace crosscheck::kcl::stdlib
