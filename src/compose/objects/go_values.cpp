#include "compose/objects/go_values.h"

#include <fmt/core.h>

#include <cmath>
#include <cstdint>
#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "doc/json.h"

namespace crosscheck::compose {
namespace {

using doc::Value;

/// A copy with `change` applied to each number, or nothing if it changed none, which is usual and costs no memory.
template <typename Change>
std::optional<Value> with_changed_numbers(const Value& value, const Change& change) {
  std::optional<Value> copy;
  if (value.is_number()) {
    copy = change(value);
    if (copy) {
      copy->set_origin(value.origin());
      copy->set_slot(value.slot());
    }
    return copy;
  }
  const bool is_list = value.is_list();
  for (std::size_t i = 0, count = value.size(); i < count; ++i) {
    auto child = with_changed_numbers(is_list ? value.at(i) : value.entries()[i].value, change);
    if (!child) continue;
    if (!copy) copy = value;
    (is_list ? copy->mutable_items()[i] : copy->mutable_value_at(i)) = std::move(*child);
  }
  return copy;
}

std::optional<Value> wire_number(const Value& number) {
  constexpr std::int64_t kExact = std::int64_t{1} << 53;
  if (number.is_int() && number.as_int() >= -kExact && number.as_int() <= kExact) return std::nullopt;
  const double value = number.as_double();
  if (value != std::trunc(value)) return std::nullopt;
  // JSON holds the shortest digits that give the double back, padded with zeros.
  if (const auto whole = parse_int(doc::format_json_number(value))) return Value(*whole);
  return Value(value);
}

bool is_zero_value(const Value& value) {
  if (value.is_bool()) return !value.as_bool();
  if (value.is_number()) return value.as_double() == 0;
  return value.is_string() ? value.str().empty() : value.empty();
}

void merge_entry(Value& old, const Value& incoming, MergeRules rules) {
  if (incoming.is_null()) {
    if (rules.overwrite) old = incoming;
  } else if (incoming.is_map() && !is_zero_value(old)) {
    if (old.is_map()) {
      merge_like_mergo(old, incoming, rules);
    } else if (rules.overwrite) {
      old = incoming;
    }
  } else if (incoming.is_list() && rules.append_lists && !old.is_null()) {
    if (!old.is_list()) throw Error(fmt::format("cannot append a list to a {}", doc::kind_name(old.kind())));
    for (const Value& item : incoming.items()) old.push_back(item);
  } else if (rules.overwrite || is_zero_value(old)) {
    old = incoming;
  }
}

}  // namespace

Value with_wire_numbers(const Value& value) { return with_changed_numbers(value, wire_number).value_or(value); }

Value with_float_numbers(const Value& value) {
  const auto to_float = [](const Value& number) {
    return number.is_int() ? std::optional(Value(number.as_double())) : std::nullopt;
  };
  return with_changed_numbers(value, to_float).value_or(value);
}

void merge_like_mergo(Value& target, const Value& source, MergeRules rules) {
  for (const auto& [key, incoming] : source.entries()) {
    if (Value* old = target.find_mutable(key)) {
      merge_entry(*old, incoming, rules);
    } else if (rules.overwrite || !incoming.is_null()) {
      target.set(key, incoming);
    }
  }
}

Value placed_at(Value value, Origin origin) {
  if (!value.slot()) value.set_slot(origin);
  if (value.origin()) return value;
  value.set_origin(origin);
  for (std::size_t i = 0; i < value.size(); ++i) {
    Value& child = value.is_list() ? value.mutable_items()[i] : value.mutable_value_at(i);
    child = placed_at(std::move(child), origin);
  }
  return value;
}

}  // namespace crosscheck::compose
