#include "cli/schema_output.h"

#include <fmt/core.h>

#include "base/text.h"
#include "report/write.h"

namespace crosscheck::cli {
namespace {

std::string violation_line(const schema::Violation& violation, const report::Finding& finding,
                           const std::string& subject) {
  if (finding.waived) return fmt::format("[!] waived for {} : {}", subject, schema::to_server_message(violation));
  if (!schema::is_refusal(violation.fault)) return fmt::format("[!] {} : {}", subject, finding.message);
  return fmt::format("[x] {} validation error {} : {}", violation.fault == schema::Fault::kCel ? "CEL" : "schema",
                     subject, schema::to_server_message(violation));
}

doc::Value violation_document(const schema::Violation& violation) {
  const char* type = "schema";
  if (violation.fault == schema::Fault::kCel) type = "cel";
  if (violation.fault == schema::Fault::kUnknownField) type = "unknownField";
  if (violation.fault == schema::Fault::kUnchecked) type = "unchecked";
  doc::Value error = doc::Value::map({{"type", type}});
  if (!violation.path.empty()) error.set("field", doc::to_string(violation.path));
  error.set("message", schema::to_server_message(violation));
  if (!violation.value.is_null() && !violation.value.is_map() && !violation.value.is_list())
    error.set("value", violation.value);
  return error;
}

const char* outcome_name(schema::Outcome outcome) {
  switch (outcome) {
    case schema::Outcome::kValid:
      return "valid";
    case schema::Outcome::kInvalid:
      return "invalid";
    case schema::Outcome::kNoSchema:
      return "missingSchema";
    default:
      return "unchecked";
  }
}

}  // namespace

SchemaTotals count_outcomes(const std::vector<schema::CheckedResource>& resources) {
  SchemaTotals totals;
  for (const schema::CheckedResource& resource : resources) {
    switch (resource.verdict.outcome) {
      case schema::Outcome::kValid:
        ++totals.valid;
        break;
      case schema::Outcome::kInvalid:
        ++totals.invalid;
        break;
      case schema::Outcome::kNoSchema:
        ++totals.missing;
        break;
      case schema::Outcome::kUnchecked:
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

std::string schema_results_text(const std::vector<schema::CheckedResource>& resources, bool skip_successes) {
  std::string text;
  // Scripts read this line by line, so no name or message may start a line of its own.
  const auto add_line = [&](const std::string& line) { text += replace_all(line, "\n", "\\n") + "\n"; };
  for (const schema::CheckedResource& resource : resources) {
    const schema::Verdict& verdict = resource.verdict;
    if (skip_successes && verdict.outcome == schema::Outcome::kValid && verdict.violations.empty()) continue;
    const std::string kind = resource.api_version + ", Kind=" + resource.kind;
    const std::string subject = kind + ", " + resource.name;
    for (size_t i = 0; i < verdict.violations.size(); ++i)
      add_line(violation_line(verdict.violations[i], verdict.findings[i], subject));
    if (verdict.outcome == schema::Outcome::kNoSchema) add_line("[!] could not find CRD/XRD for: " + kind);
    if (verdict.outcome == schema::Outcome::kValid && !skip_successes)
      add_line("[✓] " + subject + " validated successfully");
  }
  add_line("Total " + describe_totals(count_outcomes(resources)));
  return report::printable(text);
}

doc::Value schema_results_document(const std::vector<schema::CheckedResource>& resources) {
  const SchemaTotals totals = count_outcomes(resources);
  doc::Value summary = doc::Value::map({{"total", resources.size()},
                                        {"valid", totals.valid},
                                        {"invalid", totals.invalid},
                                        {"missingSchemas", totals.missing}});
  if (totals.unchecked > 0) summary.set("unchecked", totals.unchecked);
  doc::List rows;
  for (const schema::CheckedResource& resource : resources) {
    const schema::Verdict& verdict = resource.verdict;
    doc::Value row =
        doc::Value::map({{"apiVersion", resource.api_version}, {"kind", resource.kind}, {"name", resource.name}});
    if (!resource.namespace_name.empty()) row.set("namespace", resource.namespace_name);
    row.set("status", outcome_name(verdict.outcome));
    for (size_t i = 0; i < verdict.violations.size(); ++i) {
      const schema::Violation& violation = verdict.violations[i];
      if (!verdict.findings[i].waived && violation.fault != schema::Fault::kScope)
        row.edit("errors").push_back(violation_document(violation));
    }
    rows.push_back(std::move(row));
  }
  return doc::Value::map({{"summary", summary}, {"resources", doc::Value::list(std::move(rows))}});
}

}  // namespace crosscheck::cli
