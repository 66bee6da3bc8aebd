#pragma once

#include <set>

#include "validate/diff/base_tree.h"
#include "validate/session.h"

namespace crosscheck::validate::diff {

/// For the modules and compositions in `scope`: code that changed while its published version did not, pins whose
/// code is not in the repository, and changed compositions that are not among those `rendered`.
report::Findings compare_code(const Session& base, const Session& head, const BaseTree& tree,
                              const workspace::Scope& scope, const std::set<const workspace::Document*>& rendered);

}  // namespace crosscheck::validate::diff
