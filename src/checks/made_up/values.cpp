#include "checks/made_up/values.h"

#include <algorithm>

#include "checks/made_up/plausible.h"
#include "checks/search/generator.h"

namespace crosscheck::checks {
namespace {

using doc::Value;

std::size_t least_count(const Value& schema, std::string_view key, bool is_full) {
  return static_cast<std::size_t>(std::max<std::int64_t>(schema[key].as_int(), is_full ? 1 : 0));
}

// Of a `oneOf` or an `anyOf`, the first way is taken.
bool is_needed(const Value& schema, std::string_view key) {
  return is_required(schema, key) || is_required(schema["oneOf"].at(0), key) || is_required(schema["anyOf"].at(0), key);
}

}  // namespace

Value ValueMaker::least(const Value& schema, std::string_view name) const {
  std::size_t budget = kMaxGeneratedValues;
  return make(schema, name, false, 0, 0, budget);
}

Value ValueMaker::full(const Value& schema, std::string_view name) const {
  std::size_t budget = kMaxGeneratedValues;
  return make(schema, name, true, 0, 0, budget);
}

std::string ValueMaker::map_key(std::size_t nth) const {
  return (variant_ == Variant::kFirst ? "team" : "owner") + (nth == 0 ? "" : std::to_string(nth));
}

Value ValueMaker::scalar(const Value& schema, std::string_view name, bool is_full, std::size_t nth) const {
  const std::string_view type = type_for(schema, name);
  if (type == "boolean" && !schema.has("enum")) return is_full;
  if (const Value& usual = schema["default"]; !usual.is_null() && (!usual.is_string() || !usual.str().empty()))
    return usual;
  const doc::List& allowed = schema["enum"].items();
  const auto hint = hints_.find(name);
  if (hint != hints_.end() && type == "string" &&
      (allowed.empty() || std::find(allowed.begin(), allowed.end(), hint->second) != allowed.end())) {
    return hint->second;
  }
  if (!allowed.empty()) return allowed[nth % allowed.size()];
  const std::size_t choice = 2 * nth + static_cast<std::size_t>(variant_);
  return type == "string" ? Value(plausible_string(schema, name, choice)) : plausible_number(schema, name, choice);
}

Value ValueMaker::make(const Value& schema, std::string_view name, bool is_full, std::size_t depth, std::size_t nth,
                       std::size_t& budget) const {
  if (budget == 0 || depth > kMaxFieldDepth) return {};
  --budget;
  const std::string_view type = type_for(schema, name);
  if (type == "array") {
    Value list = Value::list();
    const Value& item = schema["items"];
    // Code that is given a list mostly expects something in it.
    const std::size_t count = schema["maxItems"] == 0 ? 0 : least_count(schema, "minItems", true);
    for (std::size_t i = 0; i < count && budget > 0; ++i)
      list.push_back(make(item, singular(name), is_full, depth + 1, nth + i, budget));
    return list;
  }
  if (type != "object") return scalar(schema, name, is_full, nth);

  Value object = Value::map();
  for (const auto& [key, child] : schema["properties"].entries()) {
    if (!is_full && (!is_needed(schema, key) || child.has("default"))) continue;
    if (Value made = make(child, key, is_full, depth + 1, nth, budget); !made.is_null())
      object.set(key, std::move(made));
  }
  if (const Value& any = schema["additionalProperties"]; any.is_map()) {
    for (std::size_t i = object.size(); i < least_count(schema, "minProperties", is_full) && budget > 0; ++i)
      object.set(map_key(i), make(any, "value", is_full, depth + 1, nth, budget));
  }
  return object;
}

Value ValueMaker::remade(const Value& value, const Value& schema, std::string_view name, std::size_t nth) const {
  if (value.is_list()) {
    Value list = Value::list();
    for (const Value& item : value.items())
      list.push_back(remade(item, schema["items"], singular(name), nth + list.size()));
    return list;
  }
  if (!value.is_map())
    return value == ValueMaker(hints_).scalar(schema, name, true, nth) ? scalar(schema, name, true, nth) : value;
  Value object = Value::map();
  for (const auto& [key, child] : value.entries()) {
    if (schema["properties"].has(key) || !schema["additionalProperties"].is_map()) {
      object.set(key, remade(child, schema["properties"][key], key, nth));
    } else {
      object.set(map_key(object.size()), remade(child, schema["additionalProperties"], "value", nth));
    }
  }
  return object;
}

}  // namespace crosscheck::checks
