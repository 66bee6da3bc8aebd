#include "checks/reads/gaps.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "doc/yaml.h"

namespace crosscheck::checks {
namespace {

using doc::ReadStep;
using Steps = std::span<const ReadStep>;

/// How many levels down a field of the same name is looked for.
constexpr int kDeepestNamesake = 3;

std::string with_key(const std::string& path, std::string_view key) {
  return path.empty() ? std::string(key) : fmt::format("{}.{}", path, key);
}

/// A misspelling of `name`, or failing that the longest field of which it is a longer or shorter form.
std::string similar_field(const std::string& name, const std::vector<std::string>& fields) {
  if (std::optional<std::string> close = closest_match(name, fields)) return *close;
  std::string best;
  for (const std::string& field : fields) {
    if ((name.starts_with(field) || field.starts_with(name)) && field.size() > best.size()) best = field;
  }
  return best;
}

/// The path of the least deep field called `name` under `node`, which is at `path`.
std::string namesake_under(const schema::Node& node, const std::string& path, const std::string& name) {
  std::vector<std::pair<const schema::Node*, std::string>> level = {{&node, path}};
  for (int depth = 0; depth < kDeepestNamesake; ++depth) {
    std::vector<std::pair<const schema::Node*, std::string>> next;
    for (const auto& [holder, place] : level) {
      if (holder->property(name) != nullptr) return with_key(place, name);
      for (const schema::Property& field : holder->properties)
        next.emplace_back(field.node, with_key(place, field.name));
    }
    level = std::move(next);
  }
  return {};
}

/// `trail` has the schema that each step up to the failing one was looked for in.
Gap explain_gap(const std::vector<const schema::Node*>& trail, Steps path) {
  const std::size_t step = trail.size() - 1;
  const schema::Node& holder = *trail.back();
  const std::string parent = doc::to_string(path.first(step));
  const std::string& name = path[step].name;
  Gap gap{.step = step, .path = doc::to_string(path.first(step + 1)), .defined_at = holder.origin};
  if (!path[step].is_key() || !holder.allows(schema::kObjectType)) {
    gap.likeness = Gap::Likeness::kSimilar;
    gap.fix = holder.items != nullptr ? fmt::format("`{}` is a list: choose an item", parent)
                                      : fmt::format("`{}` is not a {}", parent, path[step].is_key() ? "map" : "list");
    return gap;
  }
  const std::string similar = similar_field(name, holder.property_names());
  const bool is_slip = !similar.empty() && is_misspelling(name, similar);
  if (!is_slip) {
    // A level too many, or too few.
    if (step + 1 < path.size() && holder.property(path[step + 1].name) != nullptr)
      gap.meant = with_key(parent, path[step + 1].name);
    if (gap.meant.empty() && step > 0 && trail[step - 1]->property(name) != nullptr)
      gap.meant = with_key(doc::to_string(path.first(step - 1)), name);
    if (gap.meant.empty() && similar.empty()) gap.meant = namesake_under(holder, parent, name);
  }
  if (!gap.meant.empty()) {
    gap.likeness = Gap::Likeness::kElsewhere;
    gap.fix = fmt::format("did you mean `{}`?", gap.meant);
  } else if (!similar.empty()) {
    gap.likeness = is_slip ? Gap::Likeness::kMisspelt : Gap::Likeness::kSimilar;
    gap.meant = with_key(parent, similar);
    gap.defined_at = holder.property(similar)->origin;
    gap.fix = fmt::format("did you mean `{}`?", similar);
  }
  return gap;
}

bool is_type_or_metadata(const ReadStep& step) {
  return step.is("apiVersion") || step.is("kind") || step.is("metadata");
}

std::optional<Gap> find_gap_under(const schema::Node& root, Steps path) {
  std::vector<const schema::Node*> trail = {&root};
  bool is_preserved = false;
  for (const ReadStep& step : path) {
    const schema::Node& node = *trail.back();
    is_preserved = is_preserved || node.preserve_unknown;
    if (node.embedded_resource && is_type_or_metadata(step)) break;
    const schema::Node* next = step.is_key()                                                  ? node.child(step.name)
                               : step.kind == ReadStep::Kind::kIndex || node.items != nullptr ? node.items
                                                                                              : node.additional;
    if (next == nullptr || next->forbidden) {
      const bool fits = node.allows(step.is_key() ? schema::kObjectType : schema::kArrayType);
      const bool is_open = node.types == 0 || (fits && (is_preserved || !step.is_key()));
      // A general JSON Schema allows whatever it does not forbid, and may name fields in other ways.
      if (is_open || step.kind == ReadStep::Kind::kAny || node.general != nullptr) break;
      return explain_gap(trail, path);
    }
    // Only a list passes the freedom on to what it holds.
    is_preserved = is_preserved && next == node.items;
    trail.push_back(next);
  }
  return std::nullopt;
}

}  // namespace

bool is_misspelling(std::string_view word, std::string_view of) {
  constexpr std::size_t kShortestWord = 4;
  const std::string a = to_lower_ascii(word);
  const std::string b = to_lower_ascii(of);
  if (a == b) return word != of;
  const auto [a_start, b_start] = std::mismatch(a.begin(), a.end(), b.begin(), b.end());
  const auto [a_end, b_end] =
      std::mismatch(a.rbegin(), std::make_reverse_iterator(a_start), b.rbegin(), std::make_reverse_iterator(b_start));
  const std::string differs(a_start, a_end.base());
  const std::string other(b_start, b_end.base());
  const bool is_swap = differs.size() == 2 && other == std::string(differs.rbegin(), differs.rend());
  const bool is_numbered = (differs + other).find_first_of("0123456789") != std::string::npos;
  // `subnetA` and `zone-b` count as well.
  const bool is_lettered = a_end == a.rbegin() && a.size() == b.size() && a.size() > 1 && differs.size() == 1 &&
                           (word.back() != a.back() || has_substring("-_", a.substr(a.size() - 2, 1)));
  return std::max(a.size(), b.size()) >= kShortestWord && !is_numbered && !is_lettered &&
         (is_swap || (differs.size() <= 1 && other.size() <= 1));
}

std::optional<Gap> find_gap_in_object(const schema::Node& root, Steps path) {
  static const Outline kCommon({doc::parse_yaml_document(R"(
    {apiVersion: text, kind: text,
     metadata: {name: text, generateName: text, namespace: text, uid: text, resourceVersion: text, generation: 1,
                creationTimestamp: text, deletionTimestamp: text, deletionGracePeriodSeconds: 1, selfLink: text,
                labels: {"*": text}, annotations: {"*": text}, finalizers: [text], managedFields: [null],
                ownerReferences: [{apiVersion: text, kind: text, name: text, uid: text, controller: true,
                                   blockOwnerDeletion: true}]}})")});
  if (path.empty() || !is_type_or_metadata(path.front())) return find_gap_under(root, path);
  std::optional<Gap> gap = kCommon.find_gap(path);
  if (gap && gap->step == 3 && (path[1].is("labels") || path[1].is("annotations")))
    gap->fix = "a key with dots in it needs brackets, or `index`";
  return gap;
}

Outline::Outline(const std::vector<doc::Value>& documents) { add(documents); }

std::optional<Gap> Outline::find_gap(Steps path) const { return find_gap_under(graph_.root(), path); }

const schema::Node* Outline::add(const std::vector<doc::Value>& values) {
  schema::Node& node = graph_.add();
  std::map<std::string_view, std::vector<doc::Value>> fields;
  std::vector<doc::Value> items;
  for (const doc::Value& value : values) {
    node.types |= value.is_map() ? schema::kObjectType : value.is_list() ? schema::kArrayType : schema::kStringType;
    for (const auto& [key, child] : value.entries()) fields[key].push_back(child);
    items.insert(items.end(), value.items().begin(), value.items().end());
  }
  if (std::any_of(values.begin(), values.end(), [](const doc::Value& value) { return value.is_null(); })) {
    node.types = 0;
    return &node;
  }
  if (!items.empty()) node.items = add(items);
  for (const auto& [key, children] : fields) {
    if (key == "*") {
      node.additional = add(children);
    } else {
      node.properties.push_back({std::string(key), add(children)});
    }
  }
  return &node;
}

}  // namespace crosscheck::checks
