#include "schema/results.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "doc/json.h"
#include "report/write.h"

namespace crosscheck::schema {
namespace {

std::string violation_line(const Violation& violation, const report::Finding& finding, const std::string& subject) {
  if (finding.waived) return fmt::format("[!] waived for {} : {}", subject, to_server_message(violation));
  if (!is_refusal(violation)) return fmt::format("[!] {} : {}", subject, finding.message);
  return fmt::format("[x] {} validation error {} : {}", violation.fault == Fault::kCel ? "CEL" : "schema", subject,
                     to_server_message(violation));
}

doc::Value violation_document(const Violation& violation) {
  const char* type = "schema";
  if (violation.fault == Fault::kCel) type = "cel";
  if (violation.fault == Fault::kUnknownField) type = "unknownField";
  if (violation.fault == Fault::kUnchecked) type = "unchecked";
  doc::Value error = doc::Value::map({{"type", type}});
  if (!violation.path.empty()) error.set("field", doc::to_string(violation.path));
  error.set("message", to_server_message(violation));
  if (!violation.value.is_null() && !violation.value.is_map() && !violation.value.is_list())
    error.set("value", violation.value);
  return error;
}

void mask_violation(Violation& violation, const report::Finding& finding, report::Masker& masker) {
  violation.message = masker.masked(violation.message, finding);
  violation.server_detail = masker.masked(violation.server_detail, finding);
  if (violation.value.is_map() || violation.value.is_list()) return;
  const std::string written = doc::to_text(violation.value);
  if (std::string shown = masker.masked(written, finding); shown != written) violation.value = std::move(shown);
}

const char* outcome_name(Outcome outcome) {
  switch (outcome) {
    case Outcome::kValid:
      return "valid";
    case Outcome::kInvalid:
      return "invalid";
    case Outcome::kNoSchema:
      return "missingSchema";
    default:
      return "unchecked";
  }
}

}  // namespace

SchemaTotals count_outcomes(const std::vector<CheckedResource>& resources) {
  SchemaTotals totals;
  for (const CheckedResource& resource : resources) {
    switch (resource.verdict.outcome) {
      case Outcome::kValid:
        ++totals.valid;
        break;
      case Outcome::kInvalid:
        ++totals.invalid;
        break;
      case Outcome::kNoSchema:
        ++totals.missing;
        break;
      case Outcome::kUnchecked:
        ++totals.unchecked;
        break;
    }
  }
  return totals;
}

std::string describe_totals(const SchemaTotals& totals) {
  return fmt::format("{} resources: {} missing schemas, {} success cases, {} failure cases{}",
                     totals.valid + totals.invalid + totals.missing + totals.unchecked, totals.missing, totals.valid,
                     totals.invalid, totals.unchecked > 0 ? fmt::format(", {} unchecked", totals.unchecked) : "");
}

report::Report judge_resources(std::vector<CheckedResource>& resources, bool error_on_missing_schemas,
                               report::Ledger& ledger) {
  report::Status status = report::Status::kPass;
  for (CheckedResource& resource : resources) {
    Verdict& verdict = resource.verdict;
    const bool has_schema = verdict.outcome != Outcome::kNoSchema;
    if (!has_schema && error_on_missing_schemas) verdict.findings.back().severity = report::Severity::kError;
    status = std::max(status, ledger.record(verdict.findings));
    for (std::size_t i = 0; i < verdict.violations.size(); ++i)
      mask_violation(verdict.violations[i], verdict.findings[i], ledger.masker());
    // With no schema, the last finding says so, and any before it are faults of the metadata.
    if (has_schema || std::any_of(verdict.findings.begin(), verdict.findings.end() - 1, report::is_failure))
      verdict.outcome = outcome_of(verdict);
  }
  const SchemaTotals totals = count_outcomes(resources);
  if (totals.unchecked > 0) status = std::max(status, report::Status::kUnchecked);
  report::Report report{.criteria = {{"schema", status, describe_totals(totals)}}};
  report.extra.set("summary", doc::Value::map({{"total", resources.size()},
                                               {"valid", totals.valid},
                                               {"invalid", totals.invalid},
                                               {"missingSchemas", totals.missing},
                                               {"unchecked", totals.unchecked}}));
  return report;
}

std::string advice_on(const report::Findings& findings, const std::vector<std::string>& remarks,
                      const Sources& sources) {
  std::string text;
  std::map<std::string, std::set<std::string>> missing_by_fix;
  for (const report::Finding& finding : findings) {
    if (finding.waived) continue;
    if (finding.is(kMissingSchemaRule)) {
      missing_by_fix[finding.fix].insert(finding.object->api_version + " " + finding.object->kind);
    } else {
      text += fmt::format("{}: {}{}\n", sources.describe(finding.origin), finding.message,
                          finding.fix.empty() ? "" : "; " + finding.fix);
    }
  }
  for (const auto& [fix, kinds] : missing_by_fix)
    text += fmt::format("No schema for {}: {}\n", count_of(kinds.size(), "kind"), fix);
  for (const std::string& remark : remarks) text += remark + "\n";
  return report::printable(text);
}

std::string schema_results_text(const std::vector<CheckedResource>& resources, bool skip_successes) {
  std::string text;
  // Scripts read this line by line, so no name or message may start a line of its own.
  const auto add_line = [&](const std::string& line) { text += replace_all(line, "\n", "\\n") + "\n"; };
  for (const CheckedResource& resource : resources) {
    const Verdict& verdict = resource.verdict;
    if (skip_successes && verdict.outcome == Outcome::kValid && verdict.violations.empty()) continue;
    const std::string kind = resource.api_version + ", Kind=" + resource.kind;
    const std::string subject = kind + ", " + resource.name;
    for (size_t i = 0; i < verdict.violations.size(); ++i)
      add_line(violation_line(verdict.violations[i], verdict.findings[i], subject));
    if (verdict.outcome == Outcome::kNoSchema) add_line("[!] could not find CRD/XRD for: " + kind);
    if (verdict.outcome == Outcome::kValid && !skip_successes) add_line("[✓] " + subject + " validated successfully");
  }
  add_line("Total " + describe_totals(count_outcomes(resources)));
  return report::printable(text);
}

doc::Value schema_results_document(const std::vector<CheckedResource>& resources) {
  const SchemaTotals totals = count_outcomes(resources);
  doc::Value summary = doc::Value::map({{"total", resources.size()},
                                        {"valid", totals.valid},
                                        {"invalid", totals.invalid},
                                        {"missingSchemas", totals.missing}});
  if (totals.unchecked > 0) summary.set("unchecked", totals.unchecked);
  doc::List rows;
  for (const CheckedResource& resource : resources) {
    const Verdict& verdict = resource.verdict;
    doc::Value row =
        doc::Value::map({{"apiVersion", resource.api_version}, {"kind", resource.kind}, {"name", resource.name}});
    if (!resource.namespace_name.empty()) row.set("namespace", resource.namespace_name);
    row.set("status", outcome_name(verdict.outcome));
    for (size_t i = 0; i < verdict.violations.size(); ++i) {
      const Violation& violation = verdict.violations[i];
      if (!verdict.findings[i].waived && (is_refusal(violation) || violation.fault == Fault::kUnchecked))
        row.edit("errors").push_back(violation_document(violation));
    }
    rows.push_back(std::move(row));
  }
  return doc::Value::map({{"summary", summary}, {"resources", doc::Value::list(std::move(rows))}});
}

}  // namespace crosscheck::schema
