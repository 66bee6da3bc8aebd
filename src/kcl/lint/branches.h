#pragma once

#include <string>
#include <vector>

#include "base/source.h"
#include "kcl/syntax/ast.h"

namespace crosscheck::kcl {

/// A way out of a condition on which the literal of a resource is written.
struct ComposingBranch {
  Origin condition;
  bool when_true = true;
  /// That of its first resource, or empty if it is computed.
  std::string kind;
};

/// The `if` statements, expressions and list items of a file that create resources, outermost first.
std::vector<ComposingBranch> find_composing_branches(const ast::Module& module);

}  // namespace crosscheck::kcl
