#include "base/files.h"
#include "cli/commands.h"
#include "cli/report_options.h"
#include "crosscheck/version.h"
#include "validate/shards/record.h"
#include "validate/verdict.h"

namespace crosscheck::cli {
namespace {

class MergeCommand : public Command {
 public:
  void declare(Options& options) override {
    options.add("REPORTS", &reports_, "The JSON report of every shard, or folders of them").required = true;
    report_.declare(options);
  }

  int run(Sources& sources) override {
    validate::shards::Whole whole =
        validate::shards::join_reports(expand_manifest_paths(reports_), library_version(), sources);
    report_.adopt(whole.terms);
    const auto excuse = [&](report::Findings& findings) { report_.apply_baseline(findings, sources); };
    return report_.finish(validate::judge(std::move(whole.evidence), sources, excuse), sources);
  }

 private:
  std::vector<std::string> reports_;
  ReportOptions report_;
};

}  // namespace

std::unique_ptr<Command> make_merge_command() { return std::make_unique<MergeCommand>(); }

}  // namespace crosscheck::cli
