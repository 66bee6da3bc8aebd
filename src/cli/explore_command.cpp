#include <unistd.h>

#include <limits>

#include "base/duration.h"
#include "base/files.h"
#include "cli/commands.h"
#include "cli/report_options.h"
#include "cli/session_options.h"
#include "cli/terminal.h"
#include "validate/explore/explore.h"

namespace crosscheck::cli {
namespace {

class ExploreCommand : public Command {
 public:
  void declare(Options& options) override {
    session_.declare(options);
    options.add("--runs", &runs_, "How many XRs to try for each composition (default: 2000, or no limit with --time)");
    options.add("--time", &time_, "How long to search, such as 10s");
    options.add("--seed", &seed_, "The same seed and --runs give the same result (default: 1)");
    options.add("--save", &save_, "Write the XR of each fault as a new example");
    options.add("--lcov", &lcov_file_, "Write the branch coverage to this file, as LCOV");
    report_.declare(options);
  }

  int run(Sources& sources) override {
    validate::explore::Plan plan = bounded_plan();
    plan.on_progress = [this](const std::string& line) { show_progress(line); };
    plan.excuse = [&](report::Findings& findings) { report_.apply_baseline(findings, sources); };
    const workspace::Workspace workspace = session_.open_workspace(sources);
    const workspace::Scope scope = workspace::narrow(workspace, session_.request());
    const validate::Session session(workspace, scope.path, session_.for_workspace(workspace), sources);
    validate::explore::Exploration result = validate::explore::explore(session, scope, plan);
    if (!lcov_file_.empty()) write_file_atomically(lcov_file_, result.lcov);
    return report_.finish(std::move(result.report), sources);
  }

 private:
  static constexpr std::int64_t kRunsNotGiven = std::numeric_limits<std::int64_t>::max();

  validate::explore::Plan bounded_plan() const {
    validate::explore::Plan plan;
    plan.seed = static_cast<std::uint64_t>(seed_);
    plan.save = save_;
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

  SessionOptions session_;
  ReportOptions report_;
  std::int64_t runs_ = kRunsNotGiven;
  std::int64_t seed_ = 1;
  std::string time_;
  std::string lcov_file_;
  bool save_ = false;
  std::chrono::steady_clock::time_point last_shown_ = std::chrono::steady_clock::now();
};

}  // namespace

std::unique_ptr<Command> make_explore_command() { return std::make_unique<ExploreCommand>(); }

}  // namespace crosscheck::cli
