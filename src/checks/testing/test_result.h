#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checks/work.h"
#include "compose/render.h"
#include "report/rule.h"
#include "schema/catalog.h"

namespace crosscheck::checks {

inline const report::Rule kTestFailedRule({.id = "test/failed",
                                           .criterion = report::CriterionId::kTests,
                                           .meaning = "A composition does not do what a test expects of it.",
                                           .fix = "Correct the composition, or the test if the change is meant."});

inline const report::Rule kInvalidTestRule(
    {.id = "test/invalid",
     .criterion = report::CriterionId::kTests,
     .meaning = "A test is malformed, has an unknown key, names a file that is not there, or expects nothing.",
     .fix = "Correct the line shown."});

inline const report::Rule kUncheckedTestRule(
    {.id = "test/unchecked",
     .criterion = report::CriterionId::kTests,
     .meaning = "A test needs a function, a schema or a consent that it lacks.",
     .fix = "Do what the warning says, or accept the file under `unchecked`."});

inline const report::Rule kSkippedTestRule(
    {.id = "test/skipped",
     .criterion = report::CriterionId::kTests,
     .meaning = "A test asserts something that only a cluster with live providers can show.",
     .fix = "Nothing. Run the test with its own tool to check the rest."});

struct TestOptions {
  /// Rewrite goldens instead of comparing with them.
  bool update = false;
  /// Run the shell hooks of xprin suites. Only the command line may say so.
  bool allow_hooks = false;
  bool record_coverage = false;
  /// A test of our own format also fails for what a schema refuses in its render.
  bool check_schemas = false;
  /// The tests of one file may use every core.
  bool in_parallel = false;
};

/// What one test came to.
struct TestResult {
  std::string name;
  Origin origin;
  /// For `kTests`. A skipped test is checked, as far as it can be without a cluster.
  Outcome outcome{report::CriterionId::kTests};
  std::string composition;
  std::vector<kcl::Branch> coverage;

  /// How a command line names a test of our own format.
  struct Address {
    std::string file;
    std::string name;
  };
  std::optional<Address> own;

  bool has_failed() const { return report::has_failure(outcome.findings); }

  /// Adds an error that names this test. The reference lasts until the next finding.
  report::Finding& fail(std::string_view message, Origin place);
  /// Fails for a fault that another check words, which stays at its own line.
  void fail_with(report::Finding cause);
  /// Adds the `why` command for this question to the finding's fix, if `why` can play this test.
  void suggest_why(report::Finding& finding, std::string_view subject, std::string_view field = {}) const;
  void invalidate(const Error& error);
  void leave_unchecked(std::string_view why, Origin place, std::string fix);
  void lack_schema(const schema::Catalog& catalog, const doc::Value& object, Origin place);
  void skip(std::string_view why, Origin place);

  /// Notes its coverage. Returns false, and says why, unless it rendered.
  bool take(const compose::RenderResult& result);
};

using TestResults = std::vector<TestResult>;

}  // namespace crosscheck::checks
