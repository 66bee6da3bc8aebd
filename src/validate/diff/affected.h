#pragma once

#include "validate/diff/base_tree.h"
#include "validate/session.h"

namespace crosscheck::validate::diff {

/// The part of `scope` that the changes since `tree` can affect. A changed file that is not an example, a composition
/// or part of a module may affect anything, and then this is all of `scope`.
workspace::Scope affected_scope(const Session& session, workspace::Scope scope, const BaseTree& tree);

}  // namespace crosscheck::validate::diff
