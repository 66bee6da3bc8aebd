#pragma once

// Explaining a replay means running the program again under other rules. These types steer and observe those runs.

#include <vector>

#include "kcl/eval/code/code.h"
#include "kcl/eval/native.h"
#include "kcl/eval/value.h"

namespace crosscheck::kcl::eval {

/// A read of a global that did more than fetch its value.
struct IrregularRead {
  const Global* global = nullptr;
  Origin origin;
  /// The assignments, to any global, that it ran. Empty when it gave an outdated value instead.
  std::vector<const Stmt*> replayed;
};

/// Makes the clock, files and random numbers answer alike in all the runs that are compared.
struct PinnedCalls {
  struct Answer {
    const NativeFunction* function = nullptr;
    Value arguments;
    Value result;
  };

  /// They live in the heap of the run that first made the call, so forget them before that run's result.
  std::vector<Answer> answers;
};

struct Experiment {
  /// Reads of a cured global behave as their author expects: they replay only assignments that are still to come,
  /// and leave no trace of doing so.
  bool cure_all = false;
  const Global* cured = nullptr;
  /// When set, receives the irregular reads.
  std::vector<IrregularRead>* reads = nullptr;
  PinnedCalls* pins = nullptr;
};

}  // namespace crosscheck::kcl::eval
