#pragma once

#include "report/finding.h"

namespace crosscheck::report {

/// Leaves one finding for a fault that fails several tests, or that another check reports too. It names those tests
/// among its related places.
void merge_shared_causes(Findings& findings, const Sources& sources);

}  // namespace crosscheck::report
