#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "kcl/engine.h"
#include "report/finding.h"

namespace crosscheck::kcl {

struct TestOptions {
  /// Only cases whose name matches this regular expression run. Empty matches all.
  std::string filter;
  bool fail_fast = false;
  /// Given to every case. With `record_coverage`, TestReport::coverage is filled in.
  RunOptions run;
};

struct TestCaseResult {
  std::string name;
  Origin origin;
  std::string log;
  std::optional<report::Finding> error;
  std::chrono::microseconds duration{};
};

struct TestReport {
  /// When there are any, no case ran.
  std::vector<report::Finding> compile_findings;
  bool dependency_missing = false;
  /// In the order written. Empty when the package has no tests.
  std::vector<TestCaseResult> cases;
  /// The branches outside test files, each taken if any case took it.
  std::vector<Branch> coverage;
};

/// Runs the top-level `test_*` lambdas of the `*_test.k` files in `folder`, each on a fresh evaluation of the package.
/// `request` gives the version, dependencies and readable roots; its inputs and overrides are ignored.
TestReport run_tests(const Engine& engine, const std::filesystem::path& folder, CompileRequest request,
                     const TestOptions& options);

}  // namespace crosscheck::kcl
