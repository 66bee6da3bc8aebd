#include "doc/merge.h"

#include <algorithm>

namespace crosscheck::doc {
namespace {

void collect_changes(const Value* before, const Value* after, Path& path, std::vector<Change>& changes) {
  const auto descend = [&](PathSegment segment, const Value* old_child, const Value* new_child) {
    path.push_back(std::move(segment));
    collect_changes(old_child, new_child, path, changes);
    path.pop_back();
  };
  const bool in_both = before != nullptr && after != nullptr;
  if (in_both && before->is_map() && after->is_map()) {
    for (const Entry& entry : before->entries()) descend(entry.key, &entry.value, after->find(entry.key));
    for (const Entry& entry : after->entries()) {
      if (!before->has(entry.key)) descend(entry.key, nullptr, &entry.value);
    }
  } else if (in_both && before->is_list() && after->is_list()) {
    for (std::size_t i = 0; i < std::max(before->size(), after->size()); ++i) {
      descend(i, i < before->size() ? &before->at(i) : nullptr, i < after->size() ? &after->at(i) : nullptr);
    }
  } else if (!in_both || *before != *after) {
    changes.push_back({path, before, after});
  }
}

}  // namespace

void deep_merge(Value& base, const Value& overlay) {
  if (!base.is_map() || !overlay.is_map()) {
    base = overlay;
    return;
  }
  for (const Entry& entry : overlay.entries()) deep_merge(base.edit(entry.key), entry.value);
}

std::vector<Change> changes_between(const Value& before, const Value& after) {
  Path path;
  std::vector<Change> changes;
  collect_changes(&before, &after, path, changes);
  return changes;
}

}  // namespace crosscheck::doc
