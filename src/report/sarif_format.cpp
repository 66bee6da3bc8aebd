#include <fmt/core.h>

#include <set>

#include "base/encoding.h"
#include "base/text.h"
#include "doc/json.h"
#include "report/file_changes.h"
#include "report/formats.h"
#include "report/json_rows.h"

namespace crosscheck::report {
namespace {

using doc::Value;

// In a SARIF message, brackets make a link and braces a placeholder.
Value sarif_message(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '[' || c == ']' || c == '\\') escaped += '\\';
    if (c == '{' || c == '}') escaped += c;
    escaped += c;
  }
  return Value::map({{"text", escaped}});
}

Value sarif_artifact(const Location& place) {
  return Value::map(
      {{"uri", (place.path.starts_with('/') ? "file://" : "") + replace_all(percent_encode(place.path), "%2F", "/")}});
}

Value sarif_region(const Location& place) {
  return Value::map({{"startLine", place.line}, {"startColumn", place.column}});
}

Value sarif_location(Origin origin, const Sources& sources) {
  const Location place = sources.locate(origin);
  return Value::map({{"physicalLocation",
                      Value::map({{"artifactLocation", sarif_artifact(place)}, {"region", sarif_region(place)}})}});
}

Value sarif_fix(const Repair& repair, const Sources& sources) {
  doc::List changes;
  // From the last to the first, so that it does not matter whether a reader applies them in turn or at once.
  for (auto edit = repair.edits.rbegin(); edit != repair.edits.rend(); ++edit) {
    const Location start = sources.locate(edit->origin);
    const Location end = end_of(*edit, sources);
    if (changes.empty() || changes.back()["artifactLocation"] != sarif_artifact(start))
      changes.push_back(Value::map({{"artifactLocation", sarif_artifact(start)}}));
    Value region = sarif_region(start);
    region.set("endLine", end.line);
    region.set("endColumn", end.column);
    changes.back()
        .edit("replacements")
        .push_back(Value::map({{"deletedRegion", region}, {"insertedContent", Value::map({{"text", edit->text}})}}));
  }
  return Value::map({{"description", sarif_message(repair.title)},
                     {"artifactChanges", Value::list(std::move(changes))},
                     {"properties", Value::map({{"safe", repair.is_safe}})}});
}

Value sarif_result(const Finding& finding, const Sources& sources) {
  Value result = Value::map({{"ruleId", finding.rule().text()},
                             {"level", severity_name(finding.severity)},
                             {"message", sarif_message(full_message(finding))},
                             {"properties", Value::map({{"rules", Value::list_of(finding.rule_names())}})}});
  result.edit("locations").push_back(sarif_location(finding.origin, sources));
  for (const Related& related : finding.related) {
    if (!related.origin) continue;
    Value location = sarif_location(related.origin, sources);
    location.set("id", result["relatedLocations"].size());
    location.set("message", sarif_message(related.message));
    result.edit("relatedLocations").push_back(std::move(location));
  }
  for (const Repair& repair : finding.repairs) result.edit("fixes").push_back(sarif_fix(repair, sources));
  return result;
}

Value sarif_rule(const std::string& id) {
  Value rule = Value::map({{"id", id},
                           {"shortDescription", sarif_message(id)},
                           {"help", sarif_message(fmt::format("Run `crosscheck explain {}`.", id))}});
  if (const Rule* own = Rule::find(id)) rule.set("fullDescription", sarif_message(own->page().meaning));
  return rule;
}

Value sarif_invocation(const Report& report) {
  Value invocation = Value::map({{"executionSuccessful", true}});
  for (const Criterion& criterion : report.criteria) {
    if (criterion.status == Status::kPass) continue;
    const std::string text = fmt::format("{}: {}: {}", criterion.id, status_name(criterion.status), criterion.summary);
    invocation.edit("toolExecutionNotifications")
        .push_back(Value::map({{"level", "warning"}, {"message", sarif_message(text)}}));
  }
  // GitHub rejects a whole file for one result with no location.
  for (const Finding& finding : report.findings) {
    if (finding.waived || finding.origin) continue;
    invocation.edit("toolExecutionNotifications")
        .push_back(Value::map(
            {{"level", severity_name(finding.severity)}, {"message", sarif_message(full_message(finding))}}));
  }
  return invocation;
}

std::string write_sarif(const Report& report, const Sources& sources, const TextStyle& /*style*/) {
  // GitHub would open an alert for a suppressed result too.
  const auto is_result = [](const Finding& finding) { return !finding.waived && finding.origin; };
  std::set<std::string> rule_ids;
  for (const Finding& finding : report.findings) {
    if (is_result(finding)) rule_ids.insert(finding.rule().text());
  }
  Value rules = Value::list();
  for (const std::string& id : rule_ids) rules.push_back(sarif_rule(id));
  const Value run =
      Value::map({{"tool", Value::map({{"driver", Value::map({{"name", "crosscheck"}, {"rules", rules}})}})},
                  {"invocations", Value::list({sarif_invocation(report)})},
                  {"columnKind", "unicodeCodePoints"},
                  {"results", Value::list()}});
  const Value log = Value::map({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                                {"version", "2.1.0"},
                                {"runs", Value::list({run})}});
  return json_with_rows(log, "results", 3, report.findings, [&](const Finding& finding) {
    return is_result(finding) ? sarif_result(finding, sources) : Value();
  });
}

}  // namespace

constinit const Format kSarifFormat{"sarif", write_sarif};

}  // namespace crosscheck::report
