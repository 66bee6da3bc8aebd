#pragma once

#include <filesystem>

#include "analysis/analysis.h"
#include "checks/testing/test_result.h"

/// Tests that were written for a live cluster. One that applies no XR gives no result.
namespace crosscheck::checks {

TestResults run_chainsaw_tests(const analysis::Analysis& analysis, const std::filesystem::path& file,
                               const TestOptions& options);

/// The files `00-install.yaml`, `00-assert.yaml` and so on of a folder, as kuttl takes them.
TestResults run_numbered_steps(const analysis::Analysis& analysis, const std::filesystem::path& folder,
                               const TestOptions& options);

}  // namespace crosscheck::checks
