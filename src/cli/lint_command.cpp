#include "base/files.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/policy_options.h"
#include "cli/report_options.h"
#include "policy/input.h"

namespace crosscheck::cli {
namespace {

class LintCommand : public Command {
 public:
  void declare(Options& options) override {
    options.add("FILES", &files_, "Files, folders, or - for standard input").required = true;
    options.add("--config", &config_file_, "The crosscheck.yaml to use, if not the nearest one");
    policy_.declare(options);
    report_.declare(options);
  }

  int run(Sources& sources) override {
    const workspace::Config config = workspace::load_config(sources, ".", config_file_);
    const policy::Settings settings = policy_.settings(config);
    const policy::Auditor auditor(settings, sources);
    const std::vector<fs::path> files = expand_manifest_paths(files_);
    policy::Input input = policy::read_input(sources, files, settings.upstream_quirks);
    policy::Audit audit = auditor.audit_manifests(input.manifests);
    if (audit.objects == 0 && audit.findings.empty() && input.findings.empty()) {
      throw Error("the input holds no Kubernetes object");
    }

    report::Report report{.findings = std::move(audit.findings), .remarks = auditor.remarks()};
    if (!settings.upstream_quirks && settings.only.empty()) {
      policy::add_schema_findings(sources, input.manifests, config.kubernetes_version, report.findings);
    }
    report::append(report.findings, std::move(input.findings));
    report::append(report.findings, auditor.warnings());
    report::apply_waivers(config.waivers, report.findings, sources);
    report_.apply_baseline(report.findings, sources);

    const policy::PolarisCounts counts = audit.polaris.count(report.findings);
    if (audit.objects > 0) report.score = counts.score();
    report.criteria = auditor.criteria(report.findings, report.score);
    report.criteria.insert(report.criteria.begin(),
                           policy::input_criterion(report.findings, audit.objects, files.size()));
    report.extra = doc::Value::map({{"objects", audit.objects},
                                    {"polaris", doc::Value::map({{"successes", counts.successes},
                                                                 {"warnings", counts.warnings},
                                                                 {"dangers", counts.dangers}})}});
    return report_.finish(std::move(report), sources);
  }

 private:
  std::vector<std::string> files_;
  std::string config_file_;
  PolicyOptions policy_;
  ReportOptions report_;
};

}  // namespace

std::unique_ptr<Command> make_lint_command() { return std::make_unique<LintCommand>(); }

}  // namespace crosscheck::cli
