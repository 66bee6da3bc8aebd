#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "analysis/render_tree.h"
#include "checks/testing/test_result.h"

namespace crosscheck::checks {

inline constexpr std::string_view kTestGroup = "test.crosscheck";

/// Runs the documents of kind `Tests` in a file.
TestResults run_own_tests(const analysis::Analysis& analysis, const std::filesystem::path& file,
                          const TestOptions& options);

/// A test at the step where it ends: the first that fails, or else the last.
struct PlayedTest {
  /// None if the API server refuses its XR or it is malformed, and `obstacles` then say so.
  std::optional<analysis::RenderTree> tree;
  report::Findings obstacles;
  bool has_failed = false;
};

/// The test of these files that is named `filter`, or else has it in its name. Throws `Error` unless there is one.
PlayedTest play_own_test(const analysis::Analysis& analysis, const std::vector<std::filesystem::path>& files,
                         const std::string& filter);

}  // namespace crosscheck::checks
