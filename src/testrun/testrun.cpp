#include "testrun/testrun.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/parallel.h"
#include "base/paths.h"
#include "base/text.h"
#include "checks/acceptance.h"
#include "checks/search/coverage.h"
#include "checks/testing/suites.h"
#include "workspace/broken_definitions.h"

namespace crosscheck::testrun {
namespace {

using report::Status;

struct Counts {
  std::size_t passed = 0;
  std::size_t failed = 0;
  std::size_t unchecked = 0;
  std::size_t skipped = 0;

  void add(Status status, bool is_skipped) {
    if (status == Status::kPass) {
      ++(is_skipped ? skipped : passed);
    } else {
      ++(status == Status::kFail ? failed : unchecked);
    }
  }

  report::Criterion criterion() const {
    std::string summary = fmt::format("{} passed", passed);
    for (const auto& [count, word] : {std::pair(failed, "failed"), {unchecked, "unchecked"}, {skipped, "skipped"}}) {
      if (count > 0) summary += fmt::format(", {} {}", count, word);
    }
    const Status unless_failed = unchecked > 0 ? Status::kUnchecked : Status::kPass;
    return {"tests", failed > 0 ? Status::kFail : unless_failed, summary};
  }
};

}  // namespace

TestRun run_tests(const analysis::Analysis& analysis, const workspace::Scope& scope, checks::TestOptions options,
                  const std::string& filter, report::Terms terms) {
  const std::vector<checks::TestSuite> suites = checks::find_test_suites(analysis, scope);
  // Hooks and updates write files that a later suite may read.
  const bool is_serial = options.allow_hooks || options.update;
  options.in_parallel = suites.size() < default_jobs() * std::size_t{4};
  std::vector<checks::TestResults> all = parallel_map(
      suites, [&](const checks::TestSuite& suite) { return checks::run_test_suite(analysis, scope, suite, options); },
      is_serial || options.in_parallel ? 1 : 0);

  report::Ledger ledger = analysis.ledger(std::move(terms));
  report::Report report;
  checks::Coverage coverage;
  Counts counts;
  for (std::size_t i = 0; i < suites.size(); ++i) {
    for (checks::TestResult& test : all[i]) {
      if (!has_substring(test.name, filter)) continue;
      checks::Outcome& outcome = test.outcome;
      checks::accept_unchecked(analysis.workspace().config, analysis.sources(), outcome);
      const Status status = ledger.record(outcome.findings, outcome.checked || outcome.is_accepted);
      const bool is_skipped = status == Status::kPass && (outcome.is_skipped || outcome.is_accepted);
      counts.add(status, is_skipped);
      coverage.add(test.coverage);
      report.targets.push_back({.example = display_path(suites[i].place),
                                .composition = test.composition,
                                .status = status,
                                .test = test.name,
                                .is_skipped = is_skipped});
    }
  }
  if (report.targets.empty()) {
    throw Error(fmt::format("found no test of a composition{} in {}",
                            filter.empty() ? "" : fmt::format(" named `{}`", filter), scope.path.string()),
                {},
                "write a file of `apiVersion: test.crosscheck/v1` and `kind: Tests`; the unit tests of KCL are for "
                "`crosscheck kcl test`");
  }
  report.criteria.push_back(counts.criterion());
  report::Findings unread;
  for (const workspace::Omission* broken : workspace::broken_xrds(analysis.workspace()))
    unread.push_back(broken->finding);
  if (!unread.empty())
    report.criteria.push_back({"files", ledger.record(unread), count_of(unread.size(), "XRD") + " not read"});
  report.extra.set("tests", doc::Value::map({{"passed", counts.passed},
                                             {"failed", counts.failed},
                                             {"unchecked", counts.unchecked},
                                             {"skipped", counts.skipped}}));
  if (options.record_coverage) coverage.describe_in(report, analysis.sources());
  return {std::move(ledger).close(std::move(report)), coverage.lcov(analysis.sources())};
}

}  // namespace crosscheck::testrun
