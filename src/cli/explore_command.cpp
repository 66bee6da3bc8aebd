#include <unistd.h>

#include <limits>

#include "base/duration.h"
#include "base/file_system.h"
#include "cli/analysis_options.h"
#include "cli/commands.h"
#include "cli/report_options.h"
#include "cli/terminal.h"
#include "explore/explore.h"

namespace crosscheck::cli {
namespace {

class ExploreCommand : public Command {
 public:
  void declare(Options& options) override {
    analysis_.declare(options);
    options.add("--runs", &runs_, "How many XRs to try for each composition (default: 2000, or no limit with --time)");
    options.add("--time", &time_, "How long to search, such as 10s");
    options.add("--seed", &seed_, "The same seed and --runs give the same result (default: 1)");
    options.add("--save", &save_, "Write the XR of each fault as a new example");
    options.add("--save-tests", &save_tests_, "Write each fault as a new test, with the state that shows it");
    options.add("--lcov", &lcov_file_, "Write the branch coverage to this file, as LCOV");
    report_.declare(options);
  }

  int run(Sources& sources) override {
    explore::Plan plan{bounded_plan(), save_, save_tests_};
    plan.survey.on_progress = [this](const std::string& line) { show_progress(line); };
    const workspace::Request request = analysis_.request(sources);
    const analysis::Analysis analysis(sources, request, analysis_.options());
    const explore::Exploration result =
        explore::explore(analysis, workspace::narrow(analysis.workspace(), request), plan, report_.terms(sources));
    if (!lcov_file_.empty()) sources.files().write(lcov_file_, result.lcov);
    return report_.write(result.report, sources);
  }

 private:
  static constexpr std::int64_t kRunsNotGiven = std::numeric_limits<std::int64_t>::max();

  checks::SurveyPlan bounded_plan() const {
    checks::SurveyPlan plan;
    plan.seed = static_cast<std::uint64_t>(seed_);
    if (runs_ < 1) throw Error("--runs must be at least 1");
    if (runs_ != kRunsNotGiven || !time_.empty()) plan.runs = static_cast<std::size_t>(runs_);
    if (time_.empty()) return plan;
    plan.time = parse_duration(time_);
    if (!plan.time || plan.time->count() <= 0) throw Error("--time must be a positive duration, such as 10s or 2m");
    return plan;
  }

  // A log gets fewer lines than a terminal.
  void show_progress(const std::string& line) {
    const auto now = std::chrono::steady_clock::now();
    if (now - last_shown_ < std::chrono::seconds(isatty(STDERR_FILENO) != 0 ? 1 : 10)) return;
    last_shown_ = now;
    print_notice(line);
  }

  AnalysisOptions analysis_;
  ReportOptions report_;
  std::int64_t runs_ = kRunsNotGiven;
  std::int64_t seed_ = 1;
  std::string time_;
  std::string lcov_file_;
  bool save_ = false;
  bool save_tests_ = false;
  std::chrono::steady_clock::time_point last_shown_ = std::chrono::steady_clock::now();
};

}  // namespace

std::unique_ptr<Command> make_explore_command() { return std::make_unique<ExploreCommand>(); }

}  // namespace crosscheck::cli
