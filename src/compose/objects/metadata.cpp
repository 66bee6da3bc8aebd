#include "compose/objects/metadata.h"

#include <fmt/core.h>

#include "base/encoding.h"
#include "compose/objects/go_values.h"
#include "doc/object.h"

namespace crosscheck::compose {
namespace {

using doc::Value;

const Value& no_value() {
  static const Value kNull;
  return kNull;
}

/// The map at `key`, made if need be, so that findings inside it still have a line.
Value& child_map(Value& parent, std::string_view key) {
  const Origin place = parent.origin();
  Value& child = parent.edit(key);
  if (!child.is_map()) child = placed_at(Value::map(), place);
  return child;
}

Value condition_value(const Condition& condition) {
  Value value = Value::map({{"type", condition.type},
                            {"status", condition.status},
                            {"reason", condition.reason},
                            {"lastTransitionTime", kConditionTime}});
  if (!condition.message.empty()) value.set("message", condition.message);
  return value;
}

}  // namespace

const doc::Entry* first_non_string(const Value& map) {
  for (const doc::Entry& entry : map.entries()) {
    if (!entry.value.is_string() && !entry.value.is_null()) return &entry;
  }
  return nullptr;
}

const Value* find_annotation(const Value& object, std::string_view name) {
  const Value& annotations = doc::annotations_of(object);
  return first_non_string(annotations) == nullptr ? annotations.find(name) : nullptr;
}

const std::string& label_of(const Value& object, std::string_view name) {
  const Value& labels = doc::labels_of(object);
  return (first_non_string(labels) == nullptr ? labels[name] : no_value()).str();
}

void remove_annotation(Value& object, std::string_view name) {
  if (find_annotation(object, name) != nullptr) object.edit("metadata").edit("annotations").erase(name);
}

void add_to_metadata(Value& object, std::string_view map_name, std::string_view key, std::string_view value) {
  Value& map = child_map(child_map(object, "metadata"), map_name);
  if (first_non_string(map) != nullptr) map = placed_at(Value::map(), map.place());
  for (std::size_t i = 0; i < map.size(); ++i) {
    const Value& old = map.entries()[i].value;
    if (old.is_null()) map.mutable_value_at(i) = placed_at("", old.place());
  }
  map.set(key, placed_at(value, map.place()));
}

void set_metadata(Value& object, std::string_view field, const Value& value) {
  const Value* old = object["metadata"].find(field);
  if (value.str().empty()) {
    if (old != nullptr) object.edit("metadata").erase(field);
  } else if (old == nullptr || *old != value) {
    Value& metadata = child_map(object, "metadata");
    metadata.set(field, placed_at(value.str(), metadata.place()));
  }
}

const Value& controller_of(const Value& object) {
  for (const Value& owner : object["metadata"]["ownerReferences"].items()) {
    if (owner["controller"].as_bool()) return owner;
  }
  return no_value();
}

SecretData secret_data_of(const Value& secret) {
  SecretData data;
  for (const auto& [key, value] : secret["data"].entries()) {
    auto bytes = base64_decode(value.str());
    if (!bytes || !(value.is_string() || value.is_null())) {
      throw Error(fmt::format("`{}` of Secret `{}` is not base64", key, doc::name_of(secret)), secret["data"].place());
    }
    data[key] = std::move(*bytes);
  }
  for (const auto& [key, value] : secret["stringData"].entries()) data[key] = value.str();
  return data;
}

void set_condition(Value& object, const Condition& condition) {
  Value& conditions = object.edit("status").edit("conditions");
  for (Value& existing : conditions.mutable_items()) {
    if (existing["type"].str() != condition.type) continue;
    existing = condition_value(condition);
    return;
  }
  conditions.push_back(condition_value(condition));
}

void normalize_conditions(Value& object) {
  if (!object["status"].is_map()) return;
  const Value old = object["status"]["conditions"];
  if (!old.is_list() && !old.is_null()) return;
  Value conditions = old.is_list() ? Value::list() : Value();
  for (const Value& item : old.items()) {
    Value& condition = conditions.push_back(
        condition_value({item["type"].str(), item["status"].str(), item["reason"].str(), item["message"].str()}));
    if (item["observedGeneration"].as_int() != 0) condition.set("observedGeneration", item["observedGeneration"]);
  }
  object.edit("status").set("conditions", std::move(conditions));
}

bool is_system_condition(std::string_view type, bool in_reconciler) {
  if (type == "Ready" || type == "Synced" || type == "Healthy") return true;
  return in_reconciler && (type == "UpToDate" || type == "Responsive");
}

void name_environment(Value& environment) {
  if (!doc::api_version_of(environment).empty() || !doc::kind_of(environment).empty()) return;
  environment.set("apiVersion", "internal.crossplane.io/v1alpha1");
  environment.set("kind", "Environment");
}

}  // namespace crosscheck::compose
