#pragma once

#include <vector>

#include "kcl/eval/code/code.h"
#include "kcl/eval/evaluate.h"
#include "kcl/eval/machine/experiment.h"

namespace crosscheck::kcl::eval {

/// The replays that changed `actual`, whose irregular reads were `reads`. Nothing is guessed from the shape of the
/// code: the program runs again without replays, and a global is blamed only if curing it alone brings the result
/// closer to that one.
std::vector<ReplayFault> find_replay_faults(const Code& code, const EvaluateOptions& options, const Evaluation& actual,
                                            const std::vector<IrregularRead>& reads);

}  // namespace crosscheck::kcl::eval
