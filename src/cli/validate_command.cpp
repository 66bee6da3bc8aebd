#include "cli/commands.h"
#include "cli/report_options.h"
#include "cli/session_options.h"
#include "validate/validate.h"

namespace crosscheck::cli {
namespace {

class ValidateCommand : public Command {
 public:
  void declare(Options& options) override {
    session_.declare(options);
    options.add("--fix", &run_.fix, "Rewrite the KCL files that are not formatted");
    report_.declare(options);
  }

  int run(Sources& sources) override {
    const workspace::Workspace workspace = session_.open_workspace(sources);
    const workspace::Scope scope = workspace::narrow(workspace, session_.request());
    const validate::Session session(workspace, scope.path, session_.for_workspace(workspace), sources);
    run_.excuse = [&](report::Findings& findings) { report_.apply_baseline(findings, sources); };
    return report_.finish(validate::validate(session, scope, run_), sources);
  }

 private:
  SessionOptions session_;
  ReportOptions report_;
  validate::Run run_;
};

}  // namespace

std::unique_ptr<Command> make_validate_command() { return std::make_unique<ValidateCommand>(); }

}  // namespace crosscheck::cli
