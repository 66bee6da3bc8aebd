#pragma once

#include <vector>

#include "validate/diff/base_tree.h"
#include "validate/outcome.h"
#include "validate/session.h"

/// What `validate` says about the code that its examples do not reach.
namespace crosscheck::validate {

/// How many XRs `--changed-since` generates for each composition.
inline constexpr std::size_t kRunsForChangedCode = 1024;

/// For each branch that composes a resource: the fact that a render of `works` took it, or a note unless another does.
std::vector<Work> name_unreached_branches(const Session& session, const std::vector<Work>& works);

/// Explores one composition of `scope`, and keeps the faults that involve a line which `base` lacks.
Work explore_changes(const Session& session, const workspace::Scope& scope, const workspace::Document& composition,
                     const diff::BaseTree& base);

}  // namespace crosscheck::validate
