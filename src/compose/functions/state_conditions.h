#pragma once

#include <vector>

#include "cel/value.h"
#include "compose/function_set.h"

namespace crosscheck::compose {

/// Evaluates the CEL of function-cel-filter and function-sequencer, which reads `observed`, `desired` and `context`.
class StateConditions {
 public:
  /// Both must outlive this.
  StateConditions(const Request& request, StepRun& run) : request_(request), run_(run) {}

  /// Records the way taken for coverage. `takes_dyn` allows an expression that is not known to be a boolean until it
  /// runs. Throws `Error` or `Unchecked` at the expression.
  bool holds(const doc::Value& expression, bool takes_dyn);

 private:
  const Request& request_;
  StepRun& run_;
  std::vector<cel::Value> values_;
};

}  // namespace crosscheck::compose
