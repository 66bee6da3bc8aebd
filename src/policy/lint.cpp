#include "policy/lint.h"

#include "policy/input.h"

namespace crosscheck::policy {

report::Report lint(Sources& sources, const std::vector<std::filesystem::path>& files, const Settings& settings,
                    const std::string& kubernetes_version, report::Ledger ledger) {
  const Auditor auditor(settings, sources);
  Input input = read_input(sources, files, settings.upstream_quirks);
  Audit audit = auditor.audit_manifests(input.manifests);
  if (audit.objects == 0 && audit.findings.empty() && input.findings.empty()) {
    throw Error("the input holds no Kubernetes object");
  }
  if (!settings.upstream_quirks && settings.only.empty())
    add_schema_findings(sources, input.manifests, kubernetes_version, audit.findings);
  input.manifests.clear();
  report::append(audit.findings, std::move(input.findings));
  report::append(audit.findings, auditor.warnings());
  ledger.take(std::move(audit.findings));
  const report::Findings& findings = ledger.findings();

  report::Report report{.remarks = auditor.remarks()};
  const PolarisCounts counts = audit.polaris.count(findings);
  if (audit.objects > 0) report.score = counts.score();
  report.criteria = auditor.criteria(findings, report.score);
  report.criteria.insert(report.criteria.begin(), input_criterion(findings, audit.objects, files.size()));
  report.extra = doc::Value::map({{"objects", audit.objects},
                                  {"polaris", doc::Value::map({{"successes", counts.successes},
                                                               {"warnings", counts.warnings},
                                                               {"dangers", counts.dangers}})}});
  return std::move(ledger).close(std::move(report));
}

}  // namespace crosscheck::policy
