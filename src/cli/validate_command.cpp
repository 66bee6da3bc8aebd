#include <map>
#include <set>

#include "base/text.h"
#include "cli/analysis_options.h"
#include "cli/commands.h"
#include "cli/report_options.h"
#include "cli/watch.h"
#include "crosscheck/version.h"
#include "validate/validate.h"

namespace crosscheck::cli {
namespace {

// The value of each flag that can change the result. What is checked is compared by its jobs instead.
std::map<std::string, std::string> deciding_options(const Options& options) {
  const std::set<std::string_view> others = {"WHAT", "--shard", "--format", "-v,--verbose"};
  std::map<std::string, std::string> values;
  for (const Options::Option& option : options.all()) {
    if (!others.contains(option.names)) values[option.names] = join(option.values(), "\n");
  }
  return values;
}

class ValidateCommand : public Command {
 public:
  void declare(Options& options) override {
    analysis_.declare(options);
    options.add("--fix", &run_.fix, "Format the KCL and correct the slips that leave no doubt, then check");
    options.add("--snapshots", &snapshots_, "Compare each render with its snapshot in this folder");
    options.add("--update-snapshots", &run_.update_snapshots, "Rewrite the snapshots instead");
    options.add("--save-examples", &save_examples_, "Write the XRs that are made up into this folder");
    options.add("--allow-hooks", &run_.allow_hooks, "Run the shell hooks of xprin suites, with your rights");
    options.add("--changed-since", &run_.changed_since,
                "Report only what the changes since this git revision can affect");
    options.add("--watch", &watch_, "Check again whenever a file is saved");
    options.add("--shard", &shard_, "I/N: do one part of the work; `crosscheck merge` joins the parts' JSON reports");
    report_.declare(options);
    declared_ = options;
  }

  int run(Sources& sources) override {
    run_.snapshots = snapshots_;
    run_.save_examples = save_examples_;
    if (!shard_.empty())
      run_.shard = {Shard::parse(shard_), std::string(library_version()), deciding_options(declared_)};
    if (watch_ && run_.shard) throw Error("--shard cannot be used with --watch", {}, "run that unsharded");
    if (watch_) watch(analysis_, sources, [this](Sources& fresh) { check(fresh); });
    return check(sources);
  }

 private:
  int check(Sources& sources) const {
    return report_.write(
        validate::validate(sources, analysis_.request(sources), analysis_.options(), run_, report_.terms(sources)),
        sources);
  }

  AnalysisOptions analysis_;
  ReportOptions report_;
  validate::Run run_;
  std::string snapshots_;
  std::string save_examples_;
  std::string shard_;
  Options declared_;
  bool watch_ = false;
};

}  // namespace

std::unique_ptr<Command> make_validate_command() { return std::make_unique<ValidateCommand>(); }

}  // namespace crosscheck::cli
