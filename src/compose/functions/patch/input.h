#pragma once

#include <optional>
#include <string_view>

#include "compose/objects/go_values.h"
#include "compose/releases.h"
#include "doc/value.h"

namespace crosscheck::compose {

/// Throws `Error` at the first part of a patch-and-transform input that the pinned release refuses.
void check_patch_input(const doc::Value& input, const Pin& pin);

/// Removes the fields that the function does not know.
void prune_patch_input(doc::Value& input);

/// As `check_patch_input`, for one transform.
void check_transform(const doc::Value& transform);

/// How a patch merges into its target; nothing if it replaces. Throws `Error` for an unknown policy.
std::optional<MergeRules> merge_rules_of(const doc::Value& patch);

/// The patches of one of `resources`, with the patch sets written out. Throws `Error` for a set that `sets` lacks.
doc::List expanded_patches(const doc::Value& resource, const doc::Value& sets);

/// Every patch of an input, those of its patch sets too, but not the entries that name a set.
doc::List all_patches(const doc::Value& input);

/// A patch's `type`, or the default.
std::string_view patch_type(const doc::Value& patch);

}  // namespace crosscheck::compose
