#pragma once

#include <filesystem>

#include "analysis/analysis.h"
#include "checks/testing/test_result.h"

namespace crosscheck::checks {

inline constexpr std::string_view kUpTestKind = "CompositionTest";

/// Runs the CompositionTests of an `up` project that a YAML file holds, or that the KCL module in a folder yields.
TestResults run_up_tests(const analysis::Analysis& analysis, const std::filesystem::path& place,
                         const TestOptions& options);

}  // namespace crosscheck::checks
