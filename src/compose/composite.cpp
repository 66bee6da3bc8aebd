#include "compose/composite.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "compose/objects/findings.h"
#include "compose/objects/go_values.h"
#include "compose/objects/metadata.h"
#include "doc/object.h"

namespace crosscheck::compose {
namespace {

const report::Rule kNotComposedRule({.id = "render/not-composed",
                                     .criterion = report::CriterionId::kRender,
                                     .meaning = "The XR is paused or being deleted, so its pipeline did not run.",
                                     .fix = "Remove the annotation or the timestamp from the example."});

using doc::Value;

/// `a`, `a, b`, `a, b, and c`, `a, b, c, and 2 more`.
std::string first_few(std::vector<std::string> names) {
  constexpr std::size_t kShown = 3;
  if (names.size() > kShown) {
    names[kShown] = fmt::format("{} more", names.size() - kShown);
    names.resize(kShown + 1);
  }
  if (names.size() >= kShown) names.back() = "and " + names.back();
  return join(names, ", ");
}

std::vector<std::string> unready_keys(const RenderResult& result) {
  std::vector<std::string> keys;
  for (const ComposedResource& resource : result.resources) {
    if (resource.ready != Ready::kTrue) keys.push_back(resource.key);
  }
  return keys;
}

Condition ready_condition(Ready flag, const std::vector<std::string>& unready) {
  if (flag == Ready::kFalse) return {"Ready", "False", "Creating"};
  if (flag == Ready::kTrue || unready.empty()) return {"Ready", "True", "Available"};
  return {"Ready", "False", "Creating", "Unready resources: " + first_few(unready)};
}

void identify(Value& printed, const Value& xr) {
  printed.set("apiVersion", xr["apiVersion"]);
  printed.set("kind", xr["kind"]);
  set_metadata(printed, "name", xr["metadata"]["name"]);
  set_metadata(printed, "namespace", xr["metadata"]["namespace"]);
}

Value imitated_xr(const PipelineOutput& output, const Value& xr, const RenderResult& result) {
  Value printed = output.desired.composite.object;
  identify(printed, xr);
  set_condition(printed, ready_condition(output.desired.composite.ready, unready_keys(result)));
  for (const Condition& condition : output.conditions) {
    if (!is_system_condition(condition.type)) set_condition(printed, condition);
  }
  return printed;
}

Value resource_references(const RenderResult& result, const Value& xr) {
  std::vector<std::pair<std::string, Value>> keyed;
  for (const ComposedResource& resource : result.resources) {
    Value reference = reference_to(resource.object, xr);
    std::string key;
    for (const doc::Entry& entry : reference.entries()) key += entry.value.str();
    keyed.emplace_back(std::move(key), std::move(reference));
  }
  std::stable_sort(keyed.begin(), keyed.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  Value references = Value::list();
  for (auto& [key, reference] : keyed) references.push_back(std::move(reference));
  return references;
}

void add_claim_condition_type(Value& printed, const std::string& type) {
  Value& types = printed.edit("status").edit("claimConditionTypes");
  if (std::find(types.items().begin(), types.items().end(), Value(type)) == types.items().end()) types.push_back(type);
}

Value reconciled_xr(const PipelineOutput& output, const Observation& seen, const RenderResult& result) {
  const Value& xr = seen.state.composite.object;
  Value printed = Value::map();
  identify(printed, xr);
  crossplane_fields(printed, seen.legacy_layout).set("resourceRefs", resource_references(result, xr));
  printed.set("status", output.desired.composite.object["status"]);
  for (const Value& old : xr["status"]["conditions"].items()) {
    set_condition(printed, {old["type"].str(), old["status"].str(), old["reason"].str(), old["message"].str()});
  }
  for (const Condition& condition : output.conditions) {
    if (is_system_condition(condition.type, /*in_reconciler=*/true)) continue;
    set_condition(printed, condition);
    if (condition.for_claim && seen.legacy_layout) add_claim_condition_type(printed, condition.type);
  }
  set_condition(printed, {"Synced", "True", "ReconcileSuccess"});
  set_condition(printed, ready_condition(output.desired.composite.ready, unready_keys(result)));
  normalize_conditions(printed);
  return printed;
}

Value event_document(std::string_view severity, std::string_view reason, std::string message) {
  return Value::map({{"apiVersion", kRenderApiVersion},
                     {"kind", "Result"},
                     {"severity", severity},
                     {"reason", reason.empty() ? "ComposeResources" : reason},
                     {"message", std::move(message)}});
}

std::vector<Value> event_documents(const Observation& seen, const RenderInput& input,
                                   const std::vector<Result>& warnings, const RenderResult& result) {
  std::vector<Value> events;
  if (seen.selected_composition) {
    events.push_back(event_document("Normal", "SelectComposition",
                                    "Successfully selected composition: " + doc::name_of(input.composition)));
  }
  for (const Result& said : result.results) {
    const bool unknown = said.severity == Result::Severity::kUnspecified;
    events.push_back(event_document(
        said.severity == Result::Severity::kNormal ? "Normal" : "Warning", said.reason,
        fmt::format("Pipeline step {}{}: {}", go_quote(said.step),
                    unknown ? " returned a result of unknown severity (assuming warning)" : "", said.message)));
  }
  for (const Result& warning : warnings) events.push_back(event_document("Warning", warning.reason, warning.message));
  for (const std::string& key : unready_keys(result)) {
    events.push_back(event_document("Normal", {}, fmt::format("Composed resource {} is not yet ready", go_quote(key))));
  }
  return events;
}

}  // namespace

Value result_document(const Result& result) {
  const bool warning = result.severity == Result::Severity::kWarning;
  const bool normal = result.severity == Result::Severity::kNormal;
  return Value::map({{"apiVersion", kRenderApiVersion},
                     {"kind", "Result"},
                     {"step", result.step},
                     {"severity", warning  ? "SEVERITY_WARNING"
                                  : normal ? "SEVERITY_NORMAL"
                                           : "SEVERITY_UNSPECIFIED"},
                     {"message", result.message}});
}

void finish_composite(const PipelineOutput& output, const Observation& seen, const RenderInput& input,
                      const std::vector<Result>& warnings, RenderResult& result) {
  result.connection_details = output.desired.composite.connection_details;
  if (runs_reconciler(input.crossplane)) {
    result.xr = reconciled_xr(output, seen, result);
    result.result_documents = event_documents(seen, input, warnings, result);
    return;
  }
  result.xr = imitated_xr(output, seen.state.composite.object, result);
  for (const Result& said : result.results) result.result_documents.push_back(result_document(said));
}

bool finish_without_composing(const Observation& seen, RenderResult& result) {
  const Value* pause = find_annotation(result.input_xr, "crossplane.io/paused");
  const bool paused = pause != nullptr && pause->str() == "true";
  const Value& deletion = result.input_xr["metadata"]["deletionTimestamp"];
  if (!paused && deletion.is_null()) return false;
  const Value& configured = seen.state.composite.object;
  result.xr = result.input_xr;
  for (const char* field : {"uid", "resourceVersion"}) set_metadata(result.xr, field, configured["metadata"][field]);
  result.xr.set("status", configured["status"]);
  if (paused) {
    set_condition(result.xr, {"Synced", "False", "ReconcilePaused",
                              "Reconciliation (including deletion) is paused via the pause annotation"});
    result.result_documents.push_back(
        event_document("Normal", "ReconciliationPaused", "Reconciliation is paused via the pause annotation"));
  } else {
    set_condition(result.xr, {"Ready", "False", "Deleting"});
    set_condition(result.xr, {"Synced", "True", "ReconcileSuccess"});
  }
  normalize_conditions(result.xr);
  result.findings.push_back(
      make_finding(kNotComposedRule, report::Severity::kWarning,
                   fmt::format("the XR is {}, so its pipeline was not run", paused ? "paused" : "being deleted"),
                   paused ? pause->place() : deletion.place()));
  return true;
}

}  // namespace crosscheck::compose
