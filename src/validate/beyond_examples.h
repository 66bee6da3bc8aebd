#pragma once

#include <vector>

#include "validate/diff/base_tree.h"
#include "validate/outcome.h"
#include "validate/session.h"

/// What `validate` says about the code that its examples do not reach.
namespace crosscheck::validate {

/// How many XRs `--changed-since` generates for each composition.
inline constexpr std::size_t kRunsForChangedCode = 1024;

/// A note for each branch that composes a resource and that no render of `works` took.
Work name_unreached_branches(const Session& session, const std::vector<Work>& works);

/// Explores the compositions in `scope`, and keeps the faults that involve a line which `base` lacks and that
/// `works` has not found.
Work explore_changes(const Session& session, const workspace::Scope& scope, const diff::BaseTree& base,
                     const std::vector<Work>& works);

}  // namespace crosscheck::validate
