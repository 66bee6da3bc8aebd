#include "kcl/output/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "kcl/output/numbers.h"

namespace crosscheck::kcl {
namespace {

constexpr std::string_view kSchemaTypeKey = "_type";

doc::Value planned(DataWalk& walk, const Value& value, Origin slot, int depth);

doc::Value planned_collection(DataWalk& walk, const Value& value, int depth) {
  const DataWalk::Members members(walk, value, depth);
  doc::List items;
  std::vector<doc::Entry> entries;
  value.is_list() ? items.reserve(members.size()) : entries.reserve(members.size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    const auto [key, member, slot] = members[i];
    if (value.is_list()) {
      items.push_back(planned(walk, member, slot, depth + 1));
    } else {
      entries.push_back({std::string(key), planned(walk, member, slot, depth + 1)});
    }
  }
  return value.is_list() ? doc::Value::list(std::move(items)) : doc::Value::map_of(std::move(entries));
}

doc::Value planned(DataWalk& walk, const Value& value, Origin slot, int depth) {
  doc::Value document = value.is_collection() ? planned_collection(walk, value, depth) : walk.scalar(value);
  document.set_origin(value.origin() ? value.origin() : slot);
  document.set_slot(slot);
  return document;
}

}  // namespace

DataWalk::Members::Members(DataWalk& walk, const Value& collection, int depth)
    : stack_(walk.stack_), first_(stack_.size()) {
  if (collection.is_list()) {
    for (const Slot& slot : collection.as_list()) walk.add({{}, slot.value, slot.origin});
  } else {
    for (const Entry& entry : collection.as_dict()) walk.add({entry.key.text(), entry.value, entry.origin});
    if (walk.filter_.add_schema_types && depth > 0) walk.add_schema_type(collection, first_);
    if (walk.filter_.sort_keys) {
      std::sort(stack_.begin() + static_cast<std::ptrdiff_t>(first_), stack_.end(),
                [](const Member& a, const Member& b) { return a.key < b.key; });
    }
  }
  size_ = stack_.size() - first_;
  if (size_ > 0) check_value_depth(depth + 1);
  check_output_size(walk.bytes_);
}

void DataWalk::add(const Member& member) {
  const Value& value = member.value;
  if (value.is_undefined() || value.is_function() || (filter_.drop_none && value.is_none())) return;
  if (filter_.drop_private && member.key.starts_with('_')) return;
  bytes_ += kOutputBytesPerValue + member.key.size() + value.string_or_empty().size();
  stack_.push_back(member);
}

void DataWalk::add_schema_type(const Value& config, std::size_t first) {
  const SchemaName* type = config.is_schema() ? config.as_dict().instance->type : config.as_dict().schema_hint;
  if (type == nullptr) return;
  stack_.erase(std::remove_if(stack_.begin() + static_cast<std::ptrdiff_t>(first), stack_.end(),
                              [](const Member& member) { return member.key == kSchemaTypeKey; }),
               stack_.end());
  const Value name = type->package == "__main__"
                         ? Value::borrowed(type->name)
                         : Value::string(heap_, fmt::format("{}.{}", type->package, type->name));
  stack_.push_back({kSchemaTypeKey, name, {}});
}

doc::Value DataWalk::scalar(const Value& value) const {
  if (value.is_string()) {
    check_output_size(value.as_string().size());
    return {value.as_string()};
  }
  if (value.is_bool()) return {value.as_bool()};
  if (value.is_int()) return {value.as_int()};
  if (!value.is_float() && !value.is_unit()) return {};
  const double number = value.is_unit() ? value.as_unit().value : value.as_float();
  if (!std::isfinite(number)) return {};
  return {filter_.reread_floats ? reread_float(number) : number};
}

doc::Value plan(Value value, const DataFilter& filter) {
  DataWalk walk(filter);
  return planned(walk, value, {}, 0);
}

}  // namespace crosscheck::kcl
