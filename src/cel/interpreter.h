#pragma once

#include <vector>

#include "cel/ast.h"
#include "cel/cel.h"

namespace crosscheck::cel {

struct Activation {
  const std::vector<Value>& variables;
  size_t local_count;
  Dialect dialect;
  uint64_t cost_limit;
};

/// Evaluates a checked tree, counting cost as cel-go does under the API server's settings.
Result interpret(const Node& root, const Activation& activation);

}  // namespace crosscheck::cel
