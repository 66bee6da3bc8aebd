#pragma once

#include <vector>

#include "base/error.h"
#include "kcl/eval/evaluate.h"
#include "kcl/program/program.h"

namespace crosscheck::kcl {

/// For a read from `None` or `Undefined`: the repair that writes `?.` there, and on the rest of the chain, which would
/// fail next. It is never safe, since the fault may be that the value is absent.
std::vector<Repair> optional_read_repairs(const Program& program, const EvaluationError& error);

}  // namespace crosscheck::kcl
