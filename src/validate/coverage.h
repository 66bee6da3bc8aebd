#pragma once

#include <vector>

#include "checks/work.h"
#include "report/report.h"

/// What a run did and did not look at.
namespace crosscheck::validate {

/// Leaves one warning for each cause of missing schemas, which names the kinds and counts the objects.
void group_missing_schemas(std::vector<checks::Work>& works);

/// Gives the report its `checked` and `missingSchemas`, and a remark on the XRs that were made up.
void add_coverage(const std::vector<checks::Work>& works, report::Report& report);

}  // namespace crosscheck::validate
