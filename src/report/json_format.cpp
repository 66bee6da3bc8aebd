#include "report/file_changes.h"
#include "report/formats.h"
#include "report/json_rows.h"

namespace crosscheck::report {
namespace {

using doc::Value;

void add_place(Value& row, Origin origin, const Sources& sources) {
  const Location location = sources.locate(origin);
  row.set("file", location.path);
  row.set("line", location.line);
  row.set("column", location.column);
}

void add_unless_empty(Value& row, std::string_view key, const std::string& text) {
  if (!text.empty()) row.set(key, text);
}

void add_extra(Value& row, const Value& extra) {
  for (const doc::Entry& entry : extra.entries()) row.set(entry.key, entry.value);
}

Value score_value(const std::optional<int>& score) { return score ? Value(*score) : Value(); }

Value repair_row(const Repair& repair, const Sources& sources) {
  Value row = Value::map({{"title", repair.title}, {"safe", repair.is_safe}});
  for (const Edit& edit : repair.edits) {
    Value& written = row.edit("edits").push_back(Value::map());
    add_place(written, edit.origin, sources);
    const Location end = end_of(edit, sources);
    written.set("endLine", end.line);
    written.set("endColumn", end.column);
    written.set("text", edit.text);
  }
  return row;
}

Value finding_row(const Finding& finding, const Sources& sources) {
  Value row = Value::map({{"rules", Value::list_of(finding.rule_names())},
                          {"severity", severity_name(finding.severity)},
                          {"message", finding.message}});
  add_place(row, finding.origin, sources);
  row.set("waived", finding.waived);
  add_unless_empty(row, "waiverReason", finding.waiver_reason);
  const ObjectRef object = finding.object.value_or(ObjectRef());
  row.set("object", Value::map({{"apiVersion", object.api_version},
                                {"kind", object.kind},
                                {"namespace", object.namespace_name},
                                {"name", object.name}}));
  row.set("path", finding.path);
  add_unless_empty(row, "fix", finding.fix);
  for (const Repair& repair : finding.repairs) row.edit("repairs").push_back(repair_row(repair, sources));
  add_unless_empty(row, "detail", finding.detail);
  for (const Related& related : finding.related) {
    add_place(row.edit("related").push_back(Value::map({{"message", related.message}})), related.origin, sources);
  }
  if (!finding.examples.empty()) row.set("examples", Value::list_of(finding.examples));
  return row;
}

Value target_row(const Target& target) {
  Value kinds = Value::map();
  for (const auto& [kind, count] : target.kinds) kinds.set(kind, count);
  Value row = Value::map({{"example", target.example},
                          {"composition", target.composition},
                          {"status", status_label(target)},
                          {"kinds", kinds},
                          {"score", score_value(target.score)}});
  add_unless_empty(row, "test", target.test);
  if (target.is_made_up) row.set("madeUp", true);
  add_extra(row, target.extra);
  return row;
}

std::string write_json(const Report& report, const Sources& sources, const TextStyle& /*style*/) {
  Value root = Value::map({{"version", 1},
                           {"ok", report.ok},
                           {"score", score_value(report.score)},
                           {"criteria", Value::list()},
                           {"targets", Value::list()},
                           {"findings", Value::list()},
                           {"remarks", Value::list_of(report.remarks)}});
  for (const Criterion& criterion : report.criteria) {
    root.edit("criteria")
        .push_back(Value::map(
            {{"id", criterion.id}, {"status", status_name(criterion.status)}, {"summary", criterion.summary}}));
  }
  for (const Target& target : report.targets) root.edit("targets").push_back(target_row(target));
  if (const std::optional<Checked>& checked = report.checked) {
    root.set("checked", Value::map({{"compositions", checked->compositions},
                                    {"compositionsRendered", checked->compositions_rendered},
                                    {"objects", checked->objects},
                                    {"objectsWithSchema", checked->objects_with_schema}}));
  }
  add_extra(root, report.extra);
  return json_with_rows(root, "findings", 1, report.findings,
                        [&](const Finding& finding) { return finding_row(finding, sources); });
}

}  // namespace

constinit const Format kJsonFormat{"json", write_json};

}  // namespace crosscheck::report
