#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "analysis/analysis.h"
#include "checks/testing/test_result.h"
#include "workspace/scope.h"

/// The tests of compositions that a repository holds, in every format.
namespace crosscheck::checks {

struct TestSuite {
  enum class Format : std::uint8_t { kOwn, kUp, kUpInPython, kXprin, kChainsaw, kNumberedSteps };

  Format format = Format::kOwn;
  /// A file, or the folder of a KCL module or of numbered steps.
  std::filesystem::path place;

  friend auto operator<=>(const TestSuite&, const TestSuite&) = default;
};

/// Those that may have a test for `scope`, in the order of their paths.
std::vector<TestSuite> find_test_suites(const analysis::Analysis& analysis, const workspace::Scope& scope);

/// The results that belong to `scope`: all if the suite lies in its path, and otherwise those of its compositions. A
/// malformed suite gives one that says so.
TestResults run_test_suite(const analysis::Analysis& analysis, const workspace::Scope& scope, const TestSuite& suite,
                           const TestOptions& options);

}  // namespace crosscheck::checks
