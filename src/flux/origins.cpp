#include "flux/origins.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "doc/object.h"

namespace crosscheck::flux {
namespace {

using doc::Value;
using Layers = std::vector<const Value*>;

constexpr std::int64_t kMaxPatchedIndex = 10'000;

const Value* counterpart(const Value& item, std::size_t index, const Value& list) {
  const doc::List& items = list.items();
  if (list.at(index) == item && index < items.size()) return &items[index];
  const auto same = std::find_if(items.begin(), items.end(), [&](const Value& other) {
    return item.has("name") ? other["name"] == item["name"] : other == item;
  });
  if (same != items.end()) return &*same;
  // A name may have been rewritten, but then nothing else claims the position.
  return list.at(index).is_null() ? nullptr : &items[index];
}

void take_from(Value& built, const Layers& layers, Origin parent) {
  const Value* setter = layers.empty() ? nullptr : layers.front();
  if (!built.is_map() && !built.is_list()) {
    const auto last = std::find_if(layers.rbegin(), layers.rend(), [&](const Value* layer) { return *layer == built; });
    if (last != layers.rend()) setter = *last;
  }
  const bool is_placed = setter != nullptr && setter->place();
  built.set_origin(is_placed ? setter->origin() : parent);
  built.set_slot(is_placed ? setter->slot() : Origin());
  Layers inner;
  for (std::size_t i = 0; i < built.size(); ++i) {
    inner.clear();
    for (const Value* layer : layers) {
      const Value* part = built.is_map() ? layer->find(built.entries()[i].key) : counterpart(built.at(i), i, *layer);
      if (part != nullptr) inner.push_back(part);
    }
    take_from(built.is_map() ? built.mutable_value_at(i) : built.mutable_items()[i], inner, built.place());
  }
}

// The partial object that has the operation's value at its path.
Value layer_of_operation(const Value& operation) {
  Value layer = operation["value"];
  if (!operation.has("value")) layer = value_at(operation.place());
  const std::vector<std::string_view> steps = split(operation["path"].str(), '/');
  for (std::size_t i = steps.size(); i-- > 1;) {
    Value outer = value_at(operation["path"].place());
    const std::optional<std::int64_t> index = steps[i] == "-" ? 0 : parse_int(steps[i]);
    if (index && *index >= 0 && *index < kMaxPatchedIndex) {
      outer.mutable_items().resize(*index);
      outer.push_back(std::move(layer));
    } else {
      outer.set(replace_all(replace_all(steps[i], "~1", "/"), "~0", "~"), std::move(layer));
    }
    layer = std::move(outer);
  }
  return layer;
}

/// A patch, ready to be tried on many objects.
struct PatchLayers {
  std::string kind;
  std::string name;
  std::vector<Value> layers;
};

PatchLayers layers_of(const Patch& patch) {
  const bool has_target = !patch.target.is_null();
  PatchLayers result{has_target ? patch.target["kind"].str() : doc::kind_of(patch.body),
                     has_target ? patch.target["name"].str() : doc::name_of(patch.body)};
  for (const Value& operation : patch.body.items()) result.layers.push_back(layer_of_operation(operation));
  if (!patch.body.is_map()) return result;
  Value& layer = result.layers.emplace_back(patch.body);
  layer.erase("apiVersion");
  layer.erase("kind");
  if (Value* metadata = layer.find_mutable("metadata")) metadata->erase("name");
  return result;
}

bool is_selected(const std::string& pattern, const std::string& text) {
  if (pattern.empty() || pattern == text) return true;
  return pattern.find_first_of("*+|[(") != std::string::npos && RE2::FullMatch(text, RE2(pattern, RE2::Quiet));
}

std::size_t count_shared_values(const Value& built, const Value& written) {
  std::size_t count = built.empty() && built == written ? 1 : 0;
  for (std::size_t i = 0; i < built.items().size(); ++i) count += count_shared_values(built.at(i), written.at(i));
  for (const doc::Entry& entry : written.entries()) count += count_shared_values(built[entry.key], entry.value);
  return count;
}

// A prefix, a suffix or a hash may have been added to its name, so the longest name within it wins.
const Value* find_base(const Value& object, const Layers& of_its_kind) {
  const std::string& name = doc::name_of(object);
  Layers named;
  for (const Value* document : of_its_kind) {
    const std::string& written = doc::name_of(*document);
    if (!has_substring(name, written) || (!named.empty() && written.size() < doc::name_of(*named[0]).size())) continue;
    if (!named.empty() && written.size() > doc::name_of(*named[0]).size()) named.clear();
    named.push_back(document);
  }
  const Layers& candidates = named.empty() ? of_its_kind : named;
  const auto best = std::max_element(candidates.begin(), candidates.end(), [&](const Value* a, const Value* b) {
    return count_shared_values(object, *a) < count_shared_values(object, *b);
  });
  return best == candidates.end() ? nullptr : *best;
}

}  // namespace

doc::Value value_at(Origin place) {
  Value value;
  value.set_origin(place);
  return value;
}

void take_origins(doc::Value& built, const std::vector<const doc::Value*>& layers) { take_from(built, layers, {}); }

void trace_objects(std::vector<doc::Value>& built, const std::vector<doc::Value>& documents,
                   const std::vector<Patch>& patches, Origin fallback) {
  std::map<std::string_view, Layers> by_kind;
  for (const Value& document : documents) by_kind[doc::kind_of(document)].push_back(&document);
  std::vector<PatchLayers> prepared;
  prepared.reserve(patches.size());
  for (const Patch& patch : patches) prepared.push_back(layers_of(patch));
  const Value nowhere = value_at(fallback);
  for (Value& object : built) {
    const Value* base = find_base(object, by_kind[doc::kind_of(object)]);
    Layers layers = {base == nullptr ? &nowhere : base};
    for (const PatchLayers& patch : prepared) {
      if (!is_selected(patch.kind, doc::kind_of(object)) ||
          !(is_selected(patch.name, doc::name_of(object)) || is_selected(patch.name, doc::name_of(*layers[0]))))
        continue;
      for (const Value& layer : patch.layers) layers.push_back(&layer);
    }
    take_origins(object, layers);
  }
}

}  // namespace crosscheck::flux
