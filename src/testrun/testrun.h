#pragma once

#include <string>

#include "analysis/analysis.h"
#include "checks/testing/test_result.h"
#include "report/ledger.h"
#include "workspace/scope.h"

namespace crosscheck::testrun {

struct TestRun {
  report::Report report;
  /// Empty unless coverage was recorded.
  std::string lcov;
};

/// `crosscheck test`. Only the tests with `filter` in their name count. Throws `Error` if there is none.
TestRun run_tests(const analysis::Analysis& analysis, const workspace::Scope& scope, checks::TestOptions options,
                  const std::string& filter, report::Terms terms);

}  // namespace crosscheck::testrun
