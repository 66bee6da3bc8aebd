#pragma once

#include <vector>

#include "doc/path.h"
#include "doc/value.h"

namespace crosscheck::doc {

/// Merges maps key by key, at any depth. Anything else in `overlay` replaces what `base` has.
void deep_merge(Value& base, const Value& overlay);

/// One field that differs. A side that lacks it is null; both point into the compared values.
struct Change {
  Path path;
  const Value* before = nullptr;
  const Value* after = nullptr;
};

/// The deepest fields in which two values differ, comparing lists by position.
std::vector<Change> changes_between(const Value& before, const Value& after);

}  // namespace crosscheck::doc
