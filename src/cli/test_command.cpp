#include "base/file_system.h"
#include "cli/analysis_options.h"
#include "cli/commands.h"
#include "cli/report_options.h"
#include "cli/watch.h"
#include "testrun/testrun.h"

namespace crosscheck::cli {
namespace {

class TestCommand : public Command {
 public:
  void declare(Options& options) override {
    analysis_.declare(options);
    options.add("--run", &filter_, "Report only the tests with this text in their name");
    options.add("--update", &options_.update, "Rewrite the goldens instead of comparing with them");
    options.add("--watch", &watch_, "Run again whenever a file is saved");
    options.add("--coverage", &options_.record_coverage, "Say how many branches and patches the tests take");
    options.add("--lcov", &lcov_file_, "Write that coverage to this file, as LCOV");
    options.add("--allow-hooks", &options_.allow_hooks, "Run the shell hooks of xprin suites, with your rights");
    report_.declare(options);
  }

  int run(Sources& sources) override {
    options_.record_coverage |= !lcov_file_.empty();
    if (options_.update && !filter_.empty())
      throw Error("--update cannot be used with --run", {}, "name the test's file instead");
    if (watch_) watch(analysis_, sources, [this](Sources& fresh) { check(fresh); });
    return check(sources);
  }

 private:
  int check(Sources& sources) const {
    const workspace::Request request = analysis_.request(sources);
    const analysis::Analysis analysis(sources, request, analysis_.options());
    const testrun::TestRun run = testrun::run_tests(analysis, workspace::narrow(analysis.workspace(), request),
                                                    options_, filter_, report_.terms(sources));
    if (!lcov_file_.empty()) sources.files().write(lcov_file_, run.lcov);
    return report_.write(run.report, sources);
  }

  AnalysisOptions analysis_;
  ReportOptions report_;
  checks::TestOptions options_;
  std::string filter_;
  std::string lcov_file_;
  bool watch_ = false;
};

}  // namespace

std::unique_ptr<Command> make_test_command() { return std::make_unique<TestCommand>(); }

}  // namespace crosscheck::cli
