#include "report/ledger.h"

#include "base/file_system.h"
#include "doc/json.h"
#include "report/shared_causes.h"

namespace crosscheck::report {

Ledger::Ledger(const Sources& sources, std::vector<Waiver> waivers, Terms terms, std::vector<Origin> inputs)
    : sources_(sources), waivers_(std::move(waivers)), terms_(std::move(terms)), masker_(sources, std::move(inputs)) {}

void Ledger::waive(Findings& findings) const { apply_waivers(waivers_, findings, sources_); }

void Ledger::settle(Findings& findings) {
  waive(findings);
  for (Finding& finding : findings) masker_.mask(finding);
}

Status Ledger::record(Findings& findings, bool was_checked) {
  settle(findings);
  excuse(findings);
  findings_.insert(findings_.end(), findings.begin(), findings.end());
  if (has_failure(findings)) return Status::kFail;
  return was_checked ? Status::kPass : Status::kUnchecked;
}

void Ledger::take(Findings findings) {
  settle(findings);
  excuse(findings);
  append(findings_, std::move(findings));
}

void Ledger::excuse(Findings& findings) {
  if (!terms_.baseline) return;
  for (Finding& finding : findings) terms_.baseline->excuse(finding, sources_);
}

Report Ledger::close(Report report) && {
  if (terms_.baseline && terms_.baseline->is_learning())
    sources_.files().write(terms_.baseline->path(), doc::to_json(terms_.baseline->document(), {.indent = 2}) + '\n');
  report.findings = merge_findings(std::move(findings_), sources_);
  merge_shared_causes(report.findings, sources_);
  report.ok = passes(report, terms_.gate);
  return report;
}

}  // namespace crosscheck::report
