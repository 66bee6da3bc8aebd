#include "diff/resources.h"

#include <fmt/core.h>

#include <algorithm>

#include "diff/hazards.h"
#include "doc/object.h"

namespace crosscheck::diff {
namespace {

using KeyedResource = std::pair<const std::string, analysis::ComposedResource>;
using KeyedResources = std::vector<const KeyedResource*>;

bool is_same_kind(const doc::Value& a, const doc::Value& b) {
  return doc::is_kind(a, doc::group_of(doc::api_version_of(b)), doc::kind_of(b));
}

// A key that now holds another kind is another resource.
const analysis::ComposedResource* counterpart_in(const analysis::Composed& side, const KeyedResource& resource) {
  const auto found = side.resources.find(resource.first);
  const bool matches = found != side.resources.end() && is_same_kind(found->second.settled, resource.second.settled);
  return matches ? &found->second : nullptr;
}

// Takes from `added` the same resource under a new key: one with its name or, as names often follow keys, its spec.
const KeyedResource* take_successor(const doc::Value& removed, KeyedResources& added) {
  for (const bool by_name : {true, false}) {
    const auto found = std::find_if(added.begin(), added.end(), [&](const KeyedResource* candidate) {
      const doc::Value& object = candidate->second.settled;
      return is_same_kind(object, removed) && (by_name ? doc::name_of(object) == doc::name_of(removed)
                                                       : removed.has("spec") && object["spec"] == removed["spec"]);
    });
    if (found == added.end()) continue;
    const KeyedResource* successor = *found;
    added.erase(found);
    return successor;
  }
  return nullptr;
}

ResourceChange whole_resource(Action action, const KeyedResource& resource, const analysis::Composed& all) {
  const doc::Value& object = resource.second.settled;
  return {.action = action,
          .key = resource.first,
          .object = report::ObjectRef::of(object),
          .content = secrets::Mask({&object, &all.xr, &all.contexts}).apply(object)};
}

}  // namespace

std::vector<ResourceChange> compare_resources(const analysis::Composed& before, const analysis::Composed& after,
                                              const schema::Catalog& catalog, report::Findings& findings) {
  std::vector<ResourceChange> changes;
  KeyedResources added;
  for (const KeyedResource& resource : after.resources) {
    if (counterpart_in(before, resource) != nullptr) continue;
    added.push_back(&resource);
    changes.push_back(whole_resource(Action::kAdded, resource, after));
  }
  for (const KeyedResource& resource : before.resources) {
    const auto& [key, was] = resource;
    const analysis::ComposedResource* is = counterpart_in(after, resource);
    if (is == nullptr) {
      changes.push_back(whole_resource(Action::kRemoved, resource, before));
      if (const KeyedResource* successor = take_successor(was.settled, added)) {
        report::Finding& finding =
            findings.emplace_back(renamed_key_hazard(key, was.settled, successor->first, successor->second.settled));
        if (successor->second.key_origin) finding.origin = successor->second.key_origin;
        if (was.key_origin) finding.related.push_back({was.key_origin, "the old key"});
      } else {
        report::append(findings, removal_hazards(fmt::format("`{}` is no longer composed", key), was.settled));
      }
    } else if (was.settled != is->settled || was.first != is->first) {
      const secrets::Mask mask({&is->settled, &is->first, &was.settled, &was.first, &before.xr, &after.xr,
                                &before.contexts, &after.contexts});
      std::vector<FieldChange> fields = changed_fields(was, *is, mask);
      if (fields.empty()) continue;
      changes.push_back({Action::kChanged, key, report::ObjectRef::of(is->settled), std::move(fields)});
      report::append(findings, update_hazards(was.settled, is->settled, catalog, {.composed = true}, mask));
    }
  }
  return changes;
}

}  // namespace crosscheck::diff
