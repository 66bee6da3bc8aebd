#pragma once

#include <filesystem>

#include "analysis/analysis.h"
#include "checks/testing/test_result.h"

namespace crosscheck::checks {

inline constexpr std::string_view kTestGroup = "test.crosscheck";

/// Runs the documents of kind `Tests` in a file.
TestResults run_own_tests(const analysis::Analysis& analysis, const std::filesystem::path& file,
                          const TestOptions& options);

}  // namespace crosscheck::checks
