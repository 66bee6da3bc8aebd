#pragma once

#include <filesystem>

#include "analysis/analysis.h"
#include "checks/testing/test_result.h"

namespace crosscheck::checks {

/// Runs a suite of xprin, whose tests may build on the outputs of earlier ones.
TestResults run_xprin_suite(const analysis::Analysis& analysis, const std::filesystem::path& file,
                            const TestOptions& options);

}  // namespace crosscheck::checks
