#include <fmt/core.h>

#include "base/error.h"
#include "gotemplate/cost.h"
#include "gotemplate/sprig/topics.h"

namespace crosscheck::gotemplate::sprig {
namespace {

/// A map's entry takes as much memory as this many list items.
constexpr std::size_t kStepsPerEntry = 4;

/// For copying the entries of a map, whose keys are not shared.
void pay_for_entries(Execution& execution, const Value& map) {
  for (const auto& entry : map.entries()) execution.spend(kStepsPerEntry + entry.first.size() / kBytesCopiedPerStep);
}

Value make_dict(Call& call) {
  Map entries;
  for (std::size_t i = 0; i < call.args.size(); i += 2) {
    std::string key = to_string(call[i]);
    call.execution.spend(kStepsPerEntry + (call[i].is_string() ? 0 : key.size()));
    entries[std::move(key)] = i + 1 < call.args.size() ? call[i + 1] : Value("");
  }
  return Value::map(std::move(entries));
}

Value set_entry(Call& call) {
  call.execution.edit(call[0])[call.str(1)] = call[2].is_missing() ? Value::nil() : call[2];
  return call[0];
}

Value unset_entry(Call& call) {
  if (call[0].size() > 0) call.execution.edit(call[0]).erase(call.str(1));
  return call[0];
}

Value pluck_values(Call& call) {
  List found;
  for (const Value& map : call.args.subspan(1)) {
    if (Value value = map.get(call.str(0)); !value.is_missing()) found.push_back(std::move(value));
  }
  return Value::list(std::move(found));
}

/// In byte order, where Go's order is random.
Value listed(const Call& call, bool keys) {
  List items;
  for (const Value& map : call.args) {
    pay_for_entries(call.execution, map);
    for (const auto& [key, value] : map.entries()) items.push_back(keys ? Value(key) : value);
  }
  return Value::list(std::move(items), keys ? Element::kString : Element::kAny);
}

Value pick_entries(Call& call) {
  Map picked;
  for (const Value& key : call.args.subspan(1)) {
    if (Value value = call[0].get(key.str()); !value.is_missing()) picked[key.str()] = std::move(value);
  }
  return Value::map(std::move(picked));
}

Value omit_entries(Call& call) {
  pay_for_entries(call.execution, call[0]);
  Map kept = call[0].entries();
  for (const Value& key : call.args.subspan(1)) kept.erase(key.str());
  return Value::map(std::move(kept));
}

/// Without `overwrite`, an entry that is empty (0, false, "") counts as absent, and a null is not copied.
void merge_into(Execution& execution, const Value& target, const Value& source, bool overwrite, int depth) {
  check_value_depth(depth);
  pay_for_entries(execution, source);
  for (const auto& [key, value] : Map(source.entries())) {
    const Value present = target.get(key);
    if (value.is_map() && present.is_map() && !present.is_nil_collection()) {
      merge_into(execution, present, value, overwrite, depth + 1);
      if (present.truthy()) continue;
    }
    if (overwrite || (!present.truthy() && !value.is_absent())) execution.edit(target)[key] = value;
  }
}

Value merged(Call& call, bool overwrite) {
  Value target = call[0];
  for (const Value& source : call.args.subspan(1)) {
    if (target.is_nil_collection() && !source.is_nil_collection()) target = Value::map();
    merge_into(call.execution, target, source, overwrite, 0);
  }
  return target;
}

Value copy_deeply(Execution& execution, const Value& value, int depth) {
  check_value_depth(depth);
  execution.spend(kStepsPerEntry);
  pay_for_entries(execution, value);
  if (value.is_nil_collection() || (!value.is_list() && !value.is_map())) return value;
  List items;
  Map entries;
  for (const Value& item : value.items()) items.push_back(copy_deeply(execution, item, depth + 1));
  for (const auto& [key, item] : value.entries()) entries.emplace(key, copy_deeply(execution, item, depth + 1));
  return value.is_list() ? Value::list(std::move(items), value.element())
                         : Value::map(std::move(entries), value.element());
}

Value deep_copy(Call& call) {
  if (call[0].is_absent()) throw Error("cannot copy an absent value");
  return copy_deeply(call.execution, call[0], 0);
}

/// `dig KEY... FALLBACK MAP`
Value dig(Call& call) {
  if (call.args.size() < 3) throw Error("dig needs at least three arguments");
  Value value = call.args.back();
  for (const Value& key : call.args.first(call.args.size() - 2)) {
    if (!key.is_string()) throw Error(fmt::format("a key must be a string, not {}", key.type_name()));
    if (!value.is_map() || value.element() != Element::kAny) {
      throw Error(fmt::format("cannot look for \"{}\" in {}", key.str(), value.type_name()));
    }
    value = value.get(key.str());
    if (value.is_missing()) return call[call.args.size() - 2];
  }
  return value;
}

}  // namespace

void add_dicts(Functions& functions) {
  const std::initializer_list<Definition> definitions = {
      {"dict", "a*", make_dict},
      {"get", "ms",
       [](Call& c) -> Value { return c[0].entries().contains(c.str(1)) ? c[0].get(c.str(1)) : Value(""); }},
      {"set", "msa", set_entry},
      {"unset", "ms", unset_entry},
      {"hasKey", "ms", [](Call& c) -> Value { return c[0].entries().contains(c.str(1)); }},
      {"pluck", "sm*", pluck_values},
      {"keys", "m*", [](Call& c) -> Value { return listed(c, true); }},
      {"values", "m", [](Call& c) -> Value { return listed(c, false); }},
      {"pick", "ms*", pick_entries},
      {"omit", "ms*", omit_entries},
      {"merge", "mm*", [](Call& c) -> Value { return merged(c, false); }, "mustMerge"},
      {"mergeOverwrite", "mm*", [](Call& c) -> Value { return merged(c, true); }, "mustMergeOverwrite"},
      {"deepCopy", "a", deep_copy, "mustDeepCopy"},
      {"dig", "a*", dig},
  };
  add(functions, definitions);
}

}  // namespace crosscheck::gotemplate::sprig
