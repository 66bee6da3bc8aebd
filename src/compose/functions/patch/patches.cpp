#include "compose/functions/patch/patches.h"

#include <algorithm>

#include "base/text.h"
#include "compose/functions/patch/input.h"
#include "compose/functions/patch/tracing.h"
#include "compose/functions/patch/transforms.h"
#include "compose/objects/field_path.h"
#include "compose/objects/findings.h"
#include "compose/objects/go_values.h"

namespace crosscheck::compose {
namespace {

using doc::Value;

Value merged_with(const Value& old, Value incoming, MergeRules rules) {
  if (old.is_null() || incoming.is_null()) return incoming;
  if (rules.append_lists && old.is_list() && incoming.is_list()) {
    std::erase_if(incoming.mutable_items(), [&](const Value& item) {
      return std::find(old.items().begin(), old.items().end(), item) != old.items().end();
    });
  }
  Value holder = Value::map({{"value", old}});
  merge_like_mergo(holder, Value::map({{"value", std::move(incoming)}}), rules);
  return holder["value"];
}

void write_at(Value& target, const doc::Path& path, const Value& value, std::optional<MergeRules> rules) {
  const Value* old = rules ? find_field(target, path) : nullptr;
  set_field(target, path, old == nullptr ? value : merged_with(*old, value, *rules));
}

/// Every entry inside is shown at the patch that wrote it, and keeps the origin of its value.
Value slotted_at(Value value, Origin patch) {
  value.set_slot(patch);
  if (!value.origin()) value.set_origin(patch);
  for (std::size_t i = 0; i < value.size(); ++i) {
    Value& child = value.is_list() ? value.mutable_items()[i] : value.mutable_value_at(i);
    child = slotted_at(std::move(child), patch);
  }
  return value;
}

Value patch_source(const Value& patch, const Value& source) {
  if (!patch_type(patch).starts_with("Combine")) return field_at(source, patch["fromFieldPath"].str());
  doc::List variables;
  for (const Value& variable : patch["combine"]["variables"].items()) {
    variables.push_back(field_at(source, variable["fromFieldPath"].str()));
  }
  const Value& format = patch["combine"]["string"]["fmt"];
  Value combined = gotemplate::go_sprintf(format.str(), std::span<const Value>(variables));
  if (doc::Trace* trace = doc::Trace::current()) combined = traced_combination(*trace, format, variables, combined);
  return combined;
}

}  // namespace

bool is_required(const Value& patch) { return patch["policy"]["fromFieldPath"].str() == "Required"; }

const std::string& patch_target(const Value& patch) {
  return patch[patch["toFieldPath"].is_null() ? "fromFieldPath" : "toFieldPath"].str();
}

void apply_patch(const Value& patch, const Value& source, Value& target) {
  Value value = with_wire_numbers(apply_transforms(patch["transforms"].items(), patch_source(patch, source)));
  if (doc::Trace* trace = doc::Trace::current()) value = traced_patch(*trace, patch, value);
  value = slotted_at(std::move(value), patch.place());
  const std::string& to = patch_target(patch);
  const std::optional<MergeRules> rules = merge_rules_of(patch);
  if (!has_substring(to, "[*]") || patch_type(patch).starts_with("Combine")) {
    in_context("cannot patch to object", {}, [&] { write_at(target, parse_field_path(to), value, rules); });
    return;
  }
  const std::vector<doc::Path> paths = expand_wildcards(target, parse_field_path(to));
  if (paths.empty()) throw Error("cannot expand ToFieldPath " + to);
  for (const doc::Path& path : paths) write_at(target, path, value, rules);
}

}  // namespace crosscheck::compose
