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

class Planner {
 public:
  explicit Planner(const DataFilter& filter) : filter_(filter) {}

  doc::Value convert(const Value& value, Origin slot, int depth) {
    check_value_depth(depth);
    check_output_size(bytes_ += kOutputBytesPerValue + value.string_or_empty().size());
    doc::Value document = content(value, depth);
    document.set_origin(value.origin() ? value.origin() : slot);
    document.set_slot(slot);
    return document;
  }

 private:
  bool keeps(const Value& value) const {
    return !value.is_undefined() && !value.is_function() && !(filter_.drop_none && value.is_none());
  }

  doc::Value content(const Value& value, int depth) {
    if (value.is_string()) return {value.as_string()};
    if (value.is_config()) return map(value, depth);
    if (value.is_list()) return list(value.as_list(), depth);
    if (value.is_bool()) return {value.as_bool()};
    if (value.is_int()) return {value.as_int()};
    if (!value.is_float() && !value.is_unit()) return {};
    const double number = value.is_unit() ? value.as_unit().value : value.as_float();
    if (!std::isfinite(number)) return {};
    return {filter_.reread_floats ? reread_float(number) : number};
  }

  doc::Value list(const List& slots, int depth) {
    doc::List items;
    items.reserve(slots.size());
    for (const Slot& slot : slots) {
      if (keeps(slot.value)) items.push_back(convert(slot.value, slot.origin, depth + 1));
    }
    return doc::Value::list(std::move(items));
  }

  doc::Value map(const Value& value, int depth) {
    std::vector<doc::Entry> entries;
    entries.reserve(value.as_dict().size());
    for (const Entry& entry : value.as_dict()) {
      const std::string_view key = entry.key.text();
      if (!keeps(entry.value) || (filter_.drop_private && key.starts_with('_'))) continue;
      bytes_ += key.size();
      entries.push_back({std::string(key), convert(entry.value, entry.origin, depth + 1)});
    }
    if (filter_.add_schema_types && depth > 0) add_schema_type(value, entries);
    if (filter_.sort_keys) {
      std::sort(entries.begin(), entries.end(), [](const doc::Entry& a, const doc::Entry& b) { return a.key < b.key; });
    }
    return doc::Value::map_of(std::move(entries));
  }

  static void add_schema_type(const Value& value, std::vector<doc::Entry>& entries) {
    const SchemaName* type = value.is_schema() ? value.as_dict().instance->type : value.as_dict().schema_hint;
    if (type == nullptr) return;
    std::erase_if(entries, [](const doc::Entry& entry) { return entry.key == kSchemaTypeKey; });
    const bool in_main = type->package == "__main__";
    entries.push_back({std::string(kSchemaTypeKey),
                       in_main ? std::string(type->name) : fmt::format("{}.{}", type->package, type->name)});
  }

  const DataFilter& filter_;
  std::size_t bytes_ = 0;
};

}  // namespace

doc::Value plan(Value value, const DataFilter& filter) { return Planner(filter).convert(value, {}, 0); }

}  // namespace crosscheck::kcl
