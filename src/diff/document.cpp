#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "diff/write.h"
#include "doc/json.h"

namespace crosscheck::diff {
namespace {

using doc::Value;

const char* action_name(Action action) {
  if (action == Action::kChanged) return "changed";
  return action == Action::kAdded ? "added" : "removed";
}

Value object_row(const report::ObjectRef& object) {
  return Value::map({{"apiVersion", object.api_version},
                     {"kind", object.kind},
                     {"namespace", object.namespace_name},
                     {"name", object.name}});
}

Value field_rows(const std::vector<FieldChange>& fields) {
  Value rows = Value::list();
  for (const FieldChange& field : fields) {
    Value& row = rows.push_back(Value::map({{"path", field.path}}));
    if (field.before) row.set("before", *field.before);
    if (field.after) row.set("after", *field.after);
    if (field.at_creation) row.set("atCreation", true);
  }
  return rows;
}

// Keys often start with the XR's name, which must not keep equal changes apart.
std::string key_pattern(const std::string& key, const std::string& xr_name) {
  return key == xr_name || key.starts_with(xr_name + '-') ? '*' + key.substr(xr_name.size()) : key;
}

Value grouped_changes(const std::vector<XrChange>& xrs) {
  std::map<std::string, Value> groups;
  for (const XrChange& xr : xrs) {
    for (const ResourceChange& change : xr.resources) {
      const Value fields = field_rows(change.fields);
      Value& group = groups[fmt::format("{} {} {} {} {}", static_cast<int>(change.action), change.object.kind,
                                        change.object.api_version, key_pattern(change.key, xr.xr.name),
                                        doc::to_json(fields, {.sort_keys = true}))];
      if (group.is_null())
        group = Value::map({{"action", action_name(change.action)}, {"kind", change.object.kind}, {"fields", fields}});
      Value member = Value::map({{"xr", object_row(xr.xr)},
                                 {"source", xr.source},
                                 {"key", change.key},
                                 {"object", object_row(change.object)}});
      if (change.action != Action::kChanged) member.set("content", change.content);
      group.edit("resources").push_back(std::move(member));
    }
  }
  Value rows = Value::list();
  for (const auto& [signature, group] : groups) rows.push_back(group);
  return rows;
}

/// In the order of `Fate`.
constexpr std::array kFateNames = {"pruned", "moved", "held", "orphaned", "changed", "added"};

Value cluster_rows(const std::vector<ClusterChange>& clusters, Value& counts) {
  for (const char* name : kFateNames) counts.set(name, 0);
  Value rows = Value::list();
  for (const ClusterChange& cluster : clusters) {
    Value objects = Value::list();
    for (const ObjectChange& change : cluster.objects) {
      const char* const action = kFateNames.at(static_cast<std::size_t>(change.fate));
      counts.set(action, counts[action].as_int() + 1);
      Value& row = objects.push_back(
          Value::map({{"action", action}, {"object", object_row(change.object)}, {"unit", change.unit}}));
      if (!change.cause.empty()) row.set("cause", change.cause);
      if (change.fate == Fate::kChanged) row.set("fields", field_rows(change.fields));
    }
    rows.push_back(Value::map({{"name", cluster.name}, {"objects", objects}}));
  }
  return rows;
}

Value finding_rows(report::Findings findings, const Sources& sources) {
  const auto weight = [](const report::Finding& finding) {
    return std::tuple(is_destructive(finding), !finding.waived, finding.severity);
  };
  std::stable_sort(findings.begin(), findings.end(),
                   [&](const auto& a, const auto& b) { return weight(a) > weight(b); });
  Value rows = Value::list();
  for (const report::Finding& finding : findings) {
    const Location place = sources.locate(finding.origin);
    Value& row = rows.push_back(Value::map({{"rules", Value::list_of(finding.rule_names())},
                                            {"severity", report::severity_name(finding.severity)},
                                            {"destructive", is_destructive(finding)},
                                            {"message", finding.message},
                                            {"fix", finding.fix},
                                            {"file", place.path},
                                            {"line", place.line},
                                            {"column", place.column},
                                            {"path", finding.path},
                                            {"examples", Value::list_of(finding.examples)},
                                            {"waived", finding.waived}}));
    if (finding.waived) row.set("waiverReason", finding.waiver_reason);
    if (finding.object) row.set("object", object_row(*finding.object));
  }
  return rows;
}

}  // namespace

doc::Value to_document(const Result& result, bool ok, const Sources& sources) {
  Value summary = Value::map({{"xrs", result.xrs.size()},
                              {"changedXrs", 0},
                              {"added", 0},
                              {"changed", 0},
                              {"removed", 0},
                              {"destructive", 0},
                              {"unchecked", 0}});
  const auto count = [&](const char* name) { summary.set(name, summary[name].as_int() + 1); };
  Value targets = Value::list();
  for (const XrChange& xr : result.xrs) {
    const char* status = xr.resources.empty() ? "unchanged" : "changed";
    targets.push_back(
        Value::map({{"xr", object_row(xr.xr)}, {"source", xr.source}, {"status", xr.compared ? status : "unchecked"}}));
    if (!xr.resources.empty()) count("changedXrs");
    for (const ResourceChange& change : xr.resources) count(action_name(change.action));
  }
  for (const report::Finding& finding : result.findings) {
    if (is_destructive(finding)) count("destructive");
    if (is_unchecked(finding)) count("unchecked");
  }
  const Value clusters = cluster_rows(result.clusters, summary.edit("objects"));
  return Value::map({{"version", 1},
                     {"ok", ok},
                     {"base", result.revision},
                     {"commit", result.commit},
                     {"summary", summary},
                     {"targets", targets},
                     {"clusters", clusters},
                     {"changes", grouped_changes(result.xrs)},
                     {"findings", finding_rows(result.findings, sources)}});
}

}  // namespace crosscheck::diff
