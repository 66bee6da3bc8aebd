#include "kcl/eval/merge.h"

#include <fmt/core.h>

#include <algorithm>

#include "kcl/eval/operators.h"
#include "kcl/eval/runtime_error.h"

namespace crosscheck::kcl::eval {
namespace {

/// Whether `:` may merge the two. Configs are judged entry by entry as they merge, so any two agree here.
bool agree(Heap& heap, Value left, Value right, WalkLimit& limit, int depth) {
  limit.visit(depth);
  if (left.is_nullish() || right.is_nullish() || (left.is_config() && right.is_config())) return true;
  if (!left.is_list() || !right.is_list()) return equal(heap, left, right);
  return std::equal(left.as_list().begin(), left.as_list().end(), right.as_list().begin(), right.as_list().end(),
                    [&](const Slot& a, const Slot& b) { return agree(heap, a.value, b.value, limit, depth + 1); });
}

void add_configured_keys(std::vector<Key>& keys, Value config) {
  if (config.is_schema()) {
    const std::span<const Key> configured = config.as_dict().instance->configured;
    keys.insert(keys.end(), configured.begin(), configured.end());
  } else {
    for (const Entry& entry : config.as_dict()) keys.push_back(entry.key);
  }
}

}  // namespace

std::string sketch(Value value) {
  if (value.is_config()) return "{...}";
  if (value.is_list()) return "[...]";
  if (value.is_string()) return "a string";
  if (value.is_bool()) return value.as_bool() ? "True" : "False";
  if (value.is_int()) return std::to_string(value.as_int());
  if (value.is_float()) return fmt::format("{}", value.as_float());
  if (value.is_unit()) return fmt::format("{}{}", value.as_unit().raw, value.as_unit().suffix);
  return value.is_undefined() ? "Undefined" : type_of(value, false);
}

Value Merger::either(Value left, Value right) {
  if (left.is_int() && right.is_int()) return Value::integer(left.as_int() | right.as_int());
  if (!left.is_nullish() && !right.is_nullish() && !(left.is_collection() && right.is_collection())) {
    fail(fmt::format("unsupported operand type(s) for |: '{}' and '{}'", left.type_name(), right.type_name()));
  }
  return merge(deep_copy(heap_, left), right);
}

Value Merger::merge(Value target, Value delta) {
  if (target.is_nullish()) return delta;
  if (delta.is_nullish()) return target;
  if (!target.is_collection() || !delta.is_collection()) return delta;
  if (target.is_list() != delta.is_list()) {
    fail(fmt::format("union failure, expect \"{}\", got \"{}\"", target.type_name(), delta.type_name()));
  }
  limit_.visit(++depth_);
  if (target.is_list()) {
    if (&target.as_list() != &delta.as_list()) merge_lists(target.as_list(), delta.as_list());
  } else if (&target.as_dict() != &delta.as_dict()) {
    merge_entries(target.as_dict(), delta.as_dict());
    if (target.is_schema() || delta.is_schema()) target = merge_instance(target, delta);
  }
  --depth_;
  return target;
}

void Merger::merge_lists(List& target, const List& delta) {
  for (std::size_t i = 0; i < delta.size(); ++i) {
    limit_.visit(depth_);
    const Slot item = delta.begin()[i];
    if (i >= target.size()) {
      target.push(heap_, item);
      continue;
    }
    const Slot existing = target.begin()[i];
    const bool replaced = existing.value.is_nullish() || (!item.value.is_nullish() && !item.value.is_collection());
    const Value merged = merge(existing.value, item.value);
    if (i < target.size()) target.set(heap_, i, {merged, replaced ? item.origin : existing.origin});
  }
}

/// Finishes the merge of two configs, one at least an instance, once their entries have merged.
Value Merger::merge_instance(Value target, Value delta) {
  std::vector<Key> configured;
  add_configured_keys(configured, target.is_schema() ? target : delta);
  add_configured_keys(configured, target.is_schema() ? delta : target);
  if (target.is_dict()) {
    Dict* attributes = target.as_dict().clone(heap_);
    attributes->instance = heap_.make<Instance>(*delta.as_dict().instance);
    attributes->instance->configured = heap_.copy(configured.data(), configured.size());
    target = Value::schema(attributes).at(target.origin());
  } else if (delta.is_schema()) {
    target.as_dict().instance->arguments = delta.as_dict().instance->arguments;
  }
  return rules_.rebuilder != nullptr ? rules_.rebuilder->rebuild(target, configured) : target;
}

void Merger::merge_entries(Dict& target, const Dict& delta) {
  target.schema_hint = delta.schema_hint;
  // By position and by copy: merging can reach `delta` through a shared dict, and move its entries.
  for (std::size_t i = 0; i < delta.size(); ++i) merge_entry(target, Entry(delta.begin()[i]));
}

void Merger::merge_entry(Dict& target, const Entry& delta) {
  limit_.visit(depth_);
  limit_.compare_text(delta.key.text());
  Entry* existing = target.find(delta.key);
  if (existing == nullptr) {
    Entry& added = target.append(heap_, delta);
    added.type = nullptr;
    if (!delta.has_index) return;
    added.value = {};
    existing = &added;
  }
  if (delta.op != EntryOp::kUnset) existing->op = delta.op;
  if (delta.has_index) {
    existing->has_index = true;
    existing->index = delta.index;
  }
  if (delta.op == EntryOp::kInsert) {
    insert_items(*existing, delta);
  } else if (delta.has_index) {
    apply_at_index(existing->value, delta);
  } else if (delta.op == EntryOp::kOverride) {
    existing->value = delta.value;
    existing->origin = delta.origin;
  } else {
    unite_entry(target, *existing, delta);
  }
}

void Merger::unite_entry(Dict& target, Entry& existing, const Entry& delta) {
  require_agreement(existing.value, existing.origin, delta);
  if (existing.value.is_nullish() || (!delta.value.is_nullish() && !delta.value.is_collection())) {
    existing.origin = delta.origin;
  }
  const Origin origin = existing.origin;
  const Value merged = merge(existing.value, delta.value);
  target.set(heap_, delta.key, merged, origin);
}

void Merger::apply_at_index(Value list, const Entry& delta) {
  if (!list.is_list()) {
    fail(fmt::format("'{}[{}]' needs a list that is already there, but it is {}", delta.key.text(), delta.index,
                     sketch(list)));
  }
  List& items = list.as_list();
  const std::size_t position = checked_index(delta.index, items.size(), "list");
  if (delta.op != EntryOp::kOverride) {
    const Slot existing = items.begin()[position];
    require_agreement(existing.value, existing.origin, delta);
    const Value merged = merge(existing.value, delta.value);
    if (position < items.size()) items.set(heap_, position, {merged, existing.origin});
  } else if (delta.value.is_undefined()) {
    items.erase(heap_, position);
  } else {
    items.set(heap_, position, {delta.value, delta.origin});
  }
}

void Merger::insert_items(Entry& existing, const Entry& delta) {
  if (existing.value.is_nullish()) {
    existing.value = Value::list(List::make(heap_)).at(delta.value.origin());
    existing.origin = delta.origin;
  }
  if (!existing.value.is_list() || !delta.value.is_list()) {
    fail(fmt::format("only list attribute can be inserted value, the origin value type is {} and got value type is {}",
                     existing.value.type_name(), delta.value.type_name()));
  }
  List& items = existing.value.as_list();
  const List& added = delta.value.as_list();
  if (&items == &added) return;
  std::size_t position = items.size();
  const bool at_end = delta.index >= 0 && (added.empty() || static_cast<std::size_t>(delta.index) == items.size());
  if (delta.has_index && !at_end) position = checked_index(delta.index, items.size(), "list");
  for (const Slot& slot : added) items.insert(heap_, position++, slot);
}

void Merger::require_agreement(Value existing, Origin where, const Entry& delta) {
  if (!rules_.conflicts_fail || agree(heap_, existing, delta.value, limit_, depth_)) return;
  std::string message = fmt::format("conflicting values on the attribute '{}'", delta.key.text());
  if (sketch(existing) != sketch(delta.value)) {
    message += fmt::format(" between {} and {}", sketch(existing), sketch(delta.value));
  }
  RuntimeError error(message);
  error.hint = fmt::format("`:` and decoded data only merge; write `{} = ...` to replace the value", delta.key.text());
  if (where) error.related.push_back({"the earlier value is set here", where});
  if (delta.origin) error.related.push_back({"the later value is set here", delta.origin});
  throw RuntimeError(error);
}

}  // namespace crosscheck::kcl::eval
