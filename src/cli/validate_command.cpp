#include <fmt/core.h>

#include <chrono>
#include <thread>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/report_options.h"
#include "cli/session_options.h"
#include "cli/terminal.h"
#include "validate/diff/affected.h"
#include "validate/validate.h"
#include "workspace/layout.h"

namespace crosscheck::cli {
namespace {

constexpr std::chrono::milliseconds kWatchInterval{200};

// Changes whenever a file that discovery reads is saved, added or removed.
std::string repository_stamp(const fs::path& root, const workspace::Config& config) {
  workspace::Listing listing = workspace::list_repository(root, config);
  for (fs::path& folder : listing.module_folders) folder /= "kcl.mod";
  std::string stamp;
  for (const auto* files : {&listing.manifests, &listing.kcl_files, &listing.module_folders}) {
    for (const fs::path& file : *files) {
      std::error_code ignored;
      stamp += fmt::format("{} {} {}\n", file.native(), fs::file_size(file, ignored),
                           fs::last_write_time(file, ignored).time_since_epoch().count());
    }
  }
  return stamp;
}

class ValidateCommand : public Command {
 public:
  void declare(Options& options) override {
    session_.declare(options);
    options.add("--fix", &run_.fix, "Rewrite the KCL files that are not formatted");
    options.add("--snapshots", &snapshots_, "Compare each render with its snapshot in this folder");
    options.add("--update-snapshots", &run_.snapshots.update, "Rewrite the snapshots instead");
    options.add("--changed-since", &changed_since_, "Check only what the changes since this git revision can affect");
    options.add("--watch", &watch_, "Check again whenever a file is saved");
    report_.declare(options);
  }

  int run(Sources& sources) override {
    if (run_.snapshots.update && snapshots_.empty()) throw Error("--update-snapshots needs --snapshots DIR");
    run_.snapshots.folder = snapshots_;
    if (watch_) watch(session_.open_workspace(sources));
    return check(sources);
  }

 private:
  [[noreturn]] void watch(const workspace::Workspace& first) {
    std::string checked = "nothing yet";
    for (;; std::this_thread::sleep_for(kWatchInterval)) {
      std::string stamp = repository_stamp(first.root, first.config);
      if (stamp == checked) continue;
      checked = std::move(stamp);
      Sources sources;
      try {
        check(sources);
      } catch (const Error& error) {
        report::Finding failure = report::finding_from(error, {});
        failure.rules.clear();
        print_findings({failure}, sources);
      }
      print_notice("Watching for changes; Ctrl-C stops.");
    }
  }

  int check(Sources& sources) {
    const workspace::Workspace workspace = session_.open_workspace(sources);
    workspace::Scope scope = workspace::narrow(workspace, session_.request());
    const validate::Session session(workspace, scope.path, session_.for_workspace(workspace), sources);
    run_.excuse = [&](report::Findings& findings) { report_.apply_baseline(findings, sources); };
    run_.snapshots.is_complete =
        changed_since_.empty() && session_.request().name.empty() && workspace::is_under(workspace.root, scope.path);
    if (changed_since_.empty() || scope.empty())
      return report_.finish(validate::validate(session, scope, run_), sources);

    const std::size_t examples = scope.targets.size();
    const validate::diff::BaseTree base(workspace.root, changed_since_);
    scope = validate::diff::affected_scope(session, std::move(scope), base);
    validate::Run run = run_;
    run.changed_since = &base;
    report::Report report = scope.empty() ? report::Report() : validate::validate(session, scope, run);
    report.remarks.push_back(fmt::format("The changes since {} can affect {} of {}; the rest was not checked.",
                                         changed_since_, scope.targets.size(), count_of(examples, "example")));
    return report_.finish(std::move(report), sources);
  }

  SessionOptions session_;
  ReportOptions report_;
  validate::Run run_;
  std::string snapshots_;
  std::string changed_since_;
  bool watch_ = false;
};

}  // namespace

std::unique_ptr<Command> make_validate_command() { return std::make_unique<ValidateCommand>(); }

}  // namespace crosscheck::cli
