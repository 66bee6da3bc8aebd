#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "compose/objects/metadata.h"
#include "doc/object.h"
#include "why/chain.h"
#include "why/questions.h"

namespace crosscheck::why {
namespace {

using compose::Ready;

bool says_ready(const compose::RenderResult& result) {
  return doc::condition_of(result.xr, "Ready")["status"] == "True";
}

/// The annotation that set the resource's readiness, with its history; or else the place that did.
Hop ready_mark(const Replay& replay, const Pass& pass, const compose::ComposedResource& resource) {
  const doc::Trace& trace = replay.trace();
  const Origin place = trace.place_of(resource.ready_origin);
  const Origin entry = replay.nearest_entry(pass, resource.object.origin(), [&](const doc::Event& event) {
    return event.place == place && event.result.value == (resource.ready == Ready::kTrue ? "True" : "False");
  });
  return entry ? Chain(replay, pass).of_event(entry)
               : Hop{"function", place, fmt::format("step `{}` marks it", resource.ready_step)};
}

bool is_observed(const Pass& pass, const std::string& key) {
  const std::vector<doc::Value>& observed = pass.plain().observed;
  return std::any_of(observed.begin(), observed.end(), [&](const doc::Value& object) {
    return doc::annotations_of(object)[compose::kResourceNameAnnotation] == key;
  });
}

Reason why_unready(const Replay& replay, const Pass& pass, const compose::ComposedResource& resource) {
  const std::string label = label_of(resource.object);
  Reason reason{"unready", resource.ready_step, fmt::format("No step marks {} ready", label)};
  if (resource.ready == Ready::kFalse) {
    reason.says = fmt::format("Step `{}` marks {} not ready", resource.ready_step, label);
    reason.hops.push_back(ready_mark(replay, pass, resource));
  }
  for (const std::string_view mark : {compose::kKclReadyAnnotation, compose::kTemplateReadyAnnotation}) {
    if (resource.ready == Ready::kFalse) break;
    for (Reason& gap : reasons_for_gap(replay, {pass, &resource}, {"metadata", "annotations", std::string(mark)})) {
      // A condition around all of `annotations` need not be about the mark.
      if (!has_substring(replay.sources().locate(gap.hops.front().place).line_text, mark)) continue;
      gap.hops.front().says = "the mark is written here";
      reason.hops.push_back(std::move(gap.hops.front()));
    }
  }
  if (!is_observed(pass, resource.key)) {
    reason.says += ", which does not exist yet in this reconcile";
    return reason;
  }
  for (const report::Finding& finding : pass.tree->life.findings) {
    if (!finding.object || finding.object->label() != report::ObjectRef::of(resource.object).label()) continue;
    reason.hops.push_back(
        {"finding", finding.origin, finding.fix.empty() ? finding.message : finding.message + "; " + finding.fix});
  }
  return reason;
}

void add_refusal(const Replay& replay, const Pass& pass, Answer& answer) {
  const compose::StepReport* last = nullptr;
  for (const compose::StepReport& step : pass.result.steps) {
    if (!step.unchecked.empty()) continue;
    if (step.desired.composite.ready != Ready::kFalse) last = nullptr;
    if (step.desired.composite.ready == Ready::kFalse && last == nullptr) last = &step;
  }
  if (last == nullptr) return;
  Reason reason{"unready", last->name, fmt::format("Step `{}` marks the XR itself not ready", last->name)};
  for (const compose::Result& result : pass.plain().result.results) {
    if (result.holds_resource_back) reason.hops.push_back({"skipped", result.origin, result.message});
  }
  const Origin mark = replay.nearest_entry(pass, {}, [](const doc::Event& event) {
    return event.name == compose::kTemplateReadyAnnotation && event.result.value == "False";
  });
  const auto is_of_resource = [&](const compose::ComposedResource& resource) {
    return replay.trace().place_of(resource.ready_origin) == replay.trace().place_of(mark);
  };
  if (reason.hops.empty() && mark &&
      std::none_of(pass.result.resources.begin(), pass.result.resources.end(), is_of_resource))
    reason.hops.push_back(Chain(replay, pass).of_event(mark));
  if (reason.hops.empty()) reason.hops.push_back({"function", last->origin, "this step"});
  answer.reasons.push_back(std::move(reason));
}

/// A render takes each composed XR for healthy. A cluster waits for it.
void add_unready_nested(const Replay& replay, const Pass& pass, Answer& answer) {
  const auto is_awaited = [&](const std::string& key) {
    const auto& rows = pass.tree->life.resources;
    return std::none_of(rows.begin(), rows.end(), [&](const compose::ResourceReadiness& row) {
      return row.key == key && row.how == compose::ResourceReadiness::How::kStatic;
    });
  };
  for (const Pass* inner : pass.nested) {
    if (!is_awaited(inner->tree->key)) continue;
    Answer nested = why_ready(replay, *inner);
    if (nested.verdict == "ready") continue;
    answer.is_known = answer.is_known && nested.is_known;
    for (Reason& reason : nested.reasons) {
      reason.says = fmt::format("In the nested XR {}: {}", nested.subject, reason.says);
      answer.reasons.push_back(std::move(reason));
    }
  }
  for (const analysis::RenderTree& inner : pass.tree->nested) {
    const auto& unrendered = replay.unrendered();
    if (!is_awaited(inner.key) || std::find(unrendered.begin(), unrendered.end(), &inner) == unrendered.end()) continue;
    Reason reason{"unready", "", fmt::format("The nested XR {} does not render", label_of(inner.xr.value))};
    for (const report::Finding& finding :
         inner.problem ? report::Findings{*inner.problem} : inner.life.first().findings) {
      if (finding.severity == report::Severity::kError)
        reason.hops.push_back({"finding", finding.origin, finding.message});
    }
    answer.reasons.push_back(std::move(reason));
  }
}

}  // namespace

Answer why_ready(const Replay& replay, const Pass& pass) {
  Answer answer = Subject{pass}.blank_answer();
  const bool is_declared_ready = final_state(pass.result).composite.ready == Ready::kTrue;
  add_refusal(replay, pass, answer);
  for (const compose::ComposedResource& resource : pass.result.resources) {
    if (resource.ready != Ready::kTrue && !is_declared_ready)
      answer.reasons.push_back(why_unready(replay, pass, resource));
  }
  if (!is_declared_ready) add_unready_nested(replay, pass, answer);
  answer.verdict = says_ready(pass.result) && answer.reasons.empty() ? "ready" : "not-ready";
  for (const compose::ResourceReadiness& row : pass.tree->life.resources) {
    if (row.how != compose::ResourceReadiness::How::kUnknown || says_ready(pass.result) || !is_observed(pass, row.key))
      continue;
    answer.is_known = false;
    answer.reasons.push_back(
        {"note", "",
         fmt::format("A cluster may give {} a status that this render lacks, and get further", row.object.label())});
  }
  if (answer.verdict != "ready") return answer;
  if (is_declared_ready)
    answer.reasons.push_back({"ready", "", "A step marks the XR itself ready, whatever its resources are"});
  for (const compose::ComposedResource& resource : pass.result.resources) {
    if (resource.ready != Ready::kTrue) continue;
    answer.reasons.push_back({"ready",
                              resource.ready_step,
                              fmt::format("Step `{}` marks {} ready", resource.ready_step, label_of(resource.object)),
                              {ready_mark(replay, pass, resource)}});
  }
  return answer;
}

}  // namespace crosscheck::why
