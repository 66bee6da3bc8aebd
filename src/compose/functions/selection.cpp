#include "compose/functions/selection.h"

#include <fmt/core.h>

#include <algorithm>

#include "compose/objects/field_path.h"
#include "compose/objects/go_values.h"

namespace crosscheck::compose {
namespace {

std::optional<std::string> label_value(const doc::Value& matcher, const doc::Value& xr) {
  const std::string& type = matcher["type"].str();
  const bool literal = type == "Value";
  if (!literal && !type.empty() && type != "FromCompositeFieldPath") return std::nullopt;
  const char* field = literal ? "value" : "valueFromFieldPath";
  if (!matcher[field].is_string()) throw Error(fmt::format("this label needs `{}`", field), matcher.place());
  const std::string& text = matcher[field].str();
  if (literal) return text;
  try {
    const doc::Value& value = field_at(xr, text);
    if (!value.is_string()) throw Error(text + ": not a string");
    return value.str();
  } catch (const Error& error) {
    if (matcher["fromFieldPathPolicy"].str() == "Optional") return std::nullopt;
    throw Error(fmt::format("cannot get value from field path {}: {}", go_quote(text), error.what()),
                matcher[field].place(), "set the field in the XR, or add `fromFieldPathPolicy: Optional`");
  }
}

void sort_by_field(doc::List& objects, const doc::Path& path) {
  const auto key_of = [&](const doc::Value& object) {
    const doc::Value* key = find_field(object, path);
    return key == nullptr ? doc::Value() : *key;
  };
  bool strings = false;
  bool numbers = false;
  for (const doc::Value& object : objects) {
    const doc::Value key = key_of(object);
    strings = strings || key.is_string();
    numbers = numbers || key.is_number();
    if (strings && numbers) throw Error("cannot sort values of different types \"string\" and \"float64\"");
    if (objects.size() > 1 && !key.is_null() && !key.is_string() && !key.is_number()) {
      throw Error(fmt::format("unsupported type \"{}\" for sorting", doc::kind_name(key.kind())));
    }
  }
  std::stable_sort(objects.begin(), objects.end(), [&](const doc::Value& a, const doc::Value& b) {
    return strings ? key_of(a).str() < key_of(b).str() : key_of(a).as_double() < key_of(b).as_double();
  });
}

}  // namespace

bool is_reference(const doc::Value& entry) { return entry["type"].str().empty() || entry["type"].str() == "Reference"; }

std::optional<ResourceSelector> selector_for(const doc::Value& entry, const doc::Value& xr, std::string api_version,
                                             std::string kind) {
  ResourceSelector selector{.api_version = std::move(api_version), .kind = std::move(kind)};
  if (entry["namespace"].is_string()) selector.namespace_name = entry["namespace"].str();
  if (is_reference(entry)) {
    if (!entry["ref"].is_map()) throw Error("an entry of type Reference needs `ref.name`", entry.place());
    selector.name = entry["ref"]["name"].str();
    return selector;
  }
  if (entry["type"].str() != "Selector") return std::nullopt;
  if (!entry["selector"].is_map()) throw Error("an entry of type Selector needs `selector`", entry.place());
  selector.labels.emplace();
  for (const doc::Value& matcher : entry["selector"]["matchLabels"].items()) {
    if (auto value = label_value(matcher, xr)) (*selector.labels)[matcher["key"].str()] = std::move(*value);
  }
  if (selector.labels->empty()) return std::nullopt;
  return selector;
}

doc::List sorted_and_limited(doc::List matches, const doc::Value& selector) {
  const auto count = static_cast<std::int64_t>(matches.size());
  if (count < selector["minMatch"].as_int()) {
    throw Error(fmt::format("expected at least {} extra resources, got {}", selector["minMatch"].as_int(), count),
                selector["minMatch"].place());
  }
  const std::string& field = selector["sortByFieldPath"].str();
  sort_by_field(matches, parse_field_path(field.empty() ? "metadata.name" : field));
  matches.resize(static_cast<std::size_t>(std::clamp<std::int64_t>(selector["maxMatch"].as_int(count), 0, count)));
  return matches;
}

}  // namespace crosscheck::compose
