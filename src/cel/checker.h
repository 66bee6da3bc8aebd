#pragma once

#include <vector>

#include "cel/ast.h"
#include "cel/cel.h"

namespace crosscheck::cel {

struct Checked {
  TypePtr type;
  /// How many macro variables are alive at once.
  size_t local_count = 0;
  /// For each of the environment's variables.
  std::vector<bool> used;
};

/// Resolves the names and calls in `root`, and infers its type. Throws `SourceFault`.
Checked check(Node& root, const Environment& environment);

}  // namespace crosscheck::cel
