#pragma once

#include "checks/reads/step_reads.h"
#include "schema/engine/node.h"

namespace crosscheck::checks {

/// Holds what a step compares the XR's fields with, and the keys of its `map` transforms, against the values that the
/// XR's schema lists.
report::Findings check_enum_values(const StepReads& step, const schema::Node& xr);

}  // namespace crosscheck::checks
