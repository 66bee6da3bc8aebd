#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "base/text.h"
#include "compose/objects/findings.h"
#include "compose/readiness.h"
#include "compose/readiness/healthy.h"
#include "compose/readiness/status_reads.h"
#include "doc/object.h"

namespace crosscheck::compose {
namespace {

const report::Rule kIncompleteRule(
    {.id = "readiness/incomplete",
     .criterion = report::CriterionId::kReadiness,
     .meaning = "A render with healthy observed resources failed or never settled, so later resources may not have "
                "been checked.",
     .fix = "Correct the failure, or supply the status that the code needs under `observed_status`."});
const report::Rule kNeverReadyRule(
    {.id = "readiness/never-ready",
     .criterion = report::CriterionId::kReadiness,
     .meaning = "Nothing could ever mark a composed resource ready, so its XR stays unready.",
     .fix = "Mark a kind that has no Ready condition with `krm.kcl.dev/ready`, or add function-auto-ready."});
const report::Rule kPrematureRule(
    {.id = "readiness/premature",
     .criterion = report::CriterionId::kReadiness,
     .meaning = "A Deployment, Service or HTTPRoute is marked ready before its condition holds.",
     .fix = "Set the mark only when the observed resource shows that."});

const report::Rule kHeldBackRule(
    {.id = "readiness/held-back",
     .criterion = report::CriterionId::kReadiness,
     .meaning =
         "function-sequencer still holds a resource back when all the others are healthy, so it is never created.",
     .fix = "Name a resource that is composed, and put the step after the one that marks it ready."});

using doc::Value;
using How = ResourceReadiness::How;
using report::Severity;

const report::Rule kWaitsRule(
    {.id = "readiness/waits-for-status",
     .criterion = report::CriterionId::kReadiness,
     .meaning = "The code waits for a status field that the check did not supply, so what follows it was not checked.",
     .fix = "Supply it under `observed_status` in `crosscheck.yaml`."});
constexpr std::string_view kSupplyStatus =
    "to check what follows, supply it under `observed_status` in crosscheck.yaml";

/// After these, only new fields of the XR's status call for another render: one that holds the time never settles.
constexpr int kRoundsForChangedStatus = 3;

bool has_field(const Value& object, const StatusRead& read) {
  const Value* value = &object;
  for (const std::string& key : read.path) {
    // What follows a scalar or a list is a method.
    if (!value->is_map()) return true;
    value = value->find(key);
    if (value == nullptr) return false;
  }
  return true;
}

Value status_without_conditions(const Value& xr) {
  Value status = xr["status"].is_map() ? xr["status"] : Value::map();
  status.erase("conditions");
  status.erase("claimConditionTypes");
  return status;
}

std::string static_mark(const StepReport& step) {
  if (step.builtin == &kPatchAndTransform) return "`readinessChecks: [{type: None}]`";
  if (step.builtin == &kGoTemplating) return "the annotation `gotemplating.fn.crossplane.io/ready: \"True\"`";
  return "the annotation `\"krm.kcl.dev/ready\" = \"True\"`";
}

std::string never_ready_fix(const Value& object, const StepReport& step, bool has_auto_ready) {
  constexpr std::array<std::string_view, 5> kMarkedStatically = {"HorizontalPodAutoscaler", "PodDisruptionBudget",
                                                                 "Gateway", "CiliumNetworkPolicy", "HelmRelease"};
  const bool usual =
      std::find(kMarkedStatically.begin(), kMarkedStatically.end(), doc::kind_of(object)) != kMarkedStatically.end();
  if (usual || (has_auto_ready && awaited_condition(object).empty()))
    return "mark it ready statically, with " + static_mark(step);
  return fmt::format("mark it ready from its observed status{}",
                     has_auto_ready ? "" : ", or end the pipeline with function-auto-ready");
}

class ReadinessRun {
 public:
  ReadinessRun(const Renderer& renderer, const Value& rules, StatusReadIndex& reads, RenderInput input)
      : renderer_(renderer), rules_(rules), reads_(reads), input_(std::move(input)) {}

  ReadinessReport run() && {
    settle();
    for (const StepReport& step : report_.settled().steps) {
      const StatusReads& reads = reads_.of(step);
      report_.lacks_connection_details |= reads.reads_connection_details;
      report_.reads_provider_status |= reads.reads_provider_status;
    }
    if (report_.complete) {
      find_premature();
      for (const ComposedResource& resource : report_.settled().resources) judge(resource);
      note_other_waits();
      report_.lacks_status = std::any_of(report_.findings.begin(), report_.findings.end(),
                                         [](const report::Finding& finding) { return finding.is(kWaitsRule); });
      note_sequencer_waits();
    }
    return std::move(report_);
  }

 private:
  /// What makes the findings of two renders one fault: the rule, the place and the object.
  using Identity = std::tuple<std::string, FileId, std::uint32_t, std::string>;

  struct FirstSight {
    int round = 0;
    bool ready = false;
  };

  /// Records what a render asks for. Returns whether the next one would see anything new.
  bool feed_back(const RenderResult& result, int round) {
    bool changed = false;
    for (const ComposedResource& resource : result.resources) {
      changed |= first_sight_.try_emplace(resource.key, FirstSight{round, resource.ready == Ready::kTrue}).second;
      observed_[resource.key] = healthy_object(resource, rules_);
    }
    input_.observed_resources.clear();
    for (const auto& [key, object] : observed_) input_.observed_resources.push_back(object);
    const Value status = status_without_conditions(result.xr);
    for (const auto& [key, value] : status.entries()) {
      changed |=
          !input_.xr["status"].has(key) || (round < kRoundsForChangedStatus && input_.xr["status"][key] != value);
      input_.xr.edit("status").set(key, value);
    }
    return changed;
  }

  void settle() {
    int round = 0;
    bool is_changing = true;
    const auto cluster = [&](const RenderResult& last, RenderInput& next) {
      if (round == 0) next.xr = last.input_xr;
      note_new_findings(last, round);
      const bool has_run_away =
          round > 1 && last.resources.size() > std::max(kMaxGrownResources, next.observed_resources.size());
      is_changing = feed_back(last, round++);
      return is_changing && !has_run_away;
    };
    report_.reconciles = reconcile(renderer_, input_, cluster, kMaxReadinessRounds);
    const RenderResult& last = report_.reconciles.back().result;
    if (round == 0) {
      report_.complete = false;
    } else if (last.status != RenderStatus::kRendered) {
      explain_failure(last);
    } else if (is_changing) {
      give_up(fmt::format("new resources still appear after {} renders", round - 1), input_.composition.place());
    }
  }

  static Identity identity_of(const report::Finding& finding) {
    return {finding.rule().text(), finding.origin.file, finding.origin.offset,
            finding.object.value_or(report::ObjectRef()).label()};
  }

  void note_new_findings(const RenderResult& result, int round) {
    const std::set<Identity> earlier = reported_;
    for (const report::Finding& finding : result.findings) {
      reported_.insert(identity_of(finding));
      if (round > 0 && finding.severity != Severity::kNote && !earlier.contains(identity_of(finding)))
        report_.findings.push_back(finding);
    }
  }

  void give_up(const std::string& why, Origin origin) {
    report_.complete = false;
    report_.findings.push_back(make_finding(kIncompleteRule, Severity::kWarning, "readiness was not checked: " + why,
                                            origin, std::string(kSupplyStatus)));
  }

  /// The fault may lie in the status that we made up, unless it is a duplicate.
  void explain_failure(const RenderResult& result) {
    Origin origin;
    std::string why = result.failure;
    for (const StepReport& step : result.steps) {
      if (!why.empty() || step.unchecked.empty()) continue;
      why = step.unchecked;
      origin = step.origin;
    }
    for (const report::Finding& finding : result.findings) {
      if (finding.severity != Severity::kError || reported_.contains(identity_of(finding))) continue;
      if (finding.is(kDuplicateKeyRule)) report_.findings.push_back(finding);
      if (origin) continue;
      origin = finding.origin;
      why = finding.message;
    }
    give_up("once its resources exist, the render fails: " + why, origin);
  }

  const StepReport& step_named(const std::string& name) const {
    const auto& steps = report_.settled().steps;
    return *std::find_if(steps.begin(), steps.end(), [&](const StepReport& step) { return step.name == name; });
  }

  bool is_marked_by_code(const ComposedResource& resource) const {
    return resource.ready == Ready::kTrue && step_named(resource.ready_step).builtin != &kAutoReady;
  }

  report::Finding& add(const report::Rule& rule, Severity severity, std::string message, Origin origin, std::string fix,
                       const ComposedResource& resource) {
    report::Finding& finding =
        report_.findings.emplace_back(make_finding(rule, severity, std::move(message), origin, std::move(fix)));
    finding.object = report::ObjectRef::of(resource.object);
    return finding;
  }

  void find_premature() {
    std::vector<const ComposedResource*> suspects;
    std::map<std::string, Value> observed = observed_;
    for (const ComposedResource& resource : report_.settled().resources) {
      if (awaited_condition(resource.object).empty() || !is_marked_by_code(resource)) continue;
      suspects.push_back(&resource);
      // The API server gives a Service its clusterIP as it creates it, so none is ever observed without one.
      if (doc::kind_of(resource.object) != "Service") observed[resource.key] = pending_object(resource, rules_);
    }
    if (suspects.empty()) return;
    RenderInput pending = input_;
    pending.find_replays = false;
    pending.observed_resources.clear();
    for (const auto& [key, object] : observed) pending.observed_resources.push_back(object);
    const RenderResult result = renderer_.render(pending);
    for (const ComposedResource* suspect : suspects) {
      const bool too_soon =
          std::any_of(result.resources.begin(), result.resources.end(), [&](const ComposedResource& resource) {
            return resource.key == suspect->key && is_marked_by_code(resource);
          });
      if (!(too_soon && doc::kind_of(suspect->object) != "Service") && !first_sight_.at(suspect->key).ready) continue;
      add(kPrematureRule, Severity::kError,
          fmt::format("the {} is marked ready before {}", doc::kind_of(suspect->object),
                      awaited_condition(suspect->object)),
          suspect->ready_origin,
          "set the mark only when the observed resource shows that, or leave it to function-auto-ready", *suspect);
    }
  }

  /// The fields that a mark on this resource may wait for, and that we did not supply.
  std::vector<StatusRead> awaited_fields(const ComposedResource& resource, bool own_marks_only) const {
    const Value& seen = observed_.at(resource.key);
    std::vector<StatusRead> own;
    std::vector<StatusRead> shared;
    for (const StepReport& step : report_.settled().steps) {
      for (const ReadyMark& mark : reads_.of(step).marks) {
        const bool inside = mark.is_inside(resource.object);
        if (!inside && (mark.begin || own_marks_only)) continue;
        for (const StatusRead& read : mark.reads) {
          const bool guessed = read.path[1] == "conditions" && !has_known_conditions(seen) && !own_marks_only;
          if (guessed || !has_field(seen, read)) (inside ? own : shared).push_back(read);
        }
      }
    }
    return own.empty() ? shared : own;
  }

  bool note_awaited(const ComposedResource& resource, const std::vector<StatusRead>& fields) {
    if (fields.empty()) return false;
    std::vector<std::string> names;
    for (const StatusRead& read : fields) {
      std::string name = fmt::format("`{}`", join(read.path, "."));
      if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(std::move(name));
      noted_.push_back(read.origin);
    }
    add(kWaitsRule, Severity::kNote,
        fmt::format("the ready mark waits for {}, which was not supplied", join(names, " or ")), fields.front().origin,
        std::string(kSupplyStatus), resource);
    return true;
  }

  How judge_unready(const ComposedResource& resource) {
    const auto& steps = report_.settled().steps;
    if (note_awaited(resource, awaited_fields(resource, /*own_marks_only=*/false))) return How::kUnknown;
    if (std::any_of(steps.begin(), steps.end(), [](const StepReport& step) { return step.builtin == nullptr; }))
      return How::kUnknown;
    // A function may declare the XR ready whatever its resources are.
    if (doc::condition_of(report_.settled().xr, "Ready")["status"].str() == "True") return How::kNever;
    const bool has_auto_ready =
        std::any_of(steps.begin(), steps.end(), [](const StepReport& step) { return step.builtin == &kAutoReady; });
    // Code that says "not ready" may be waiting for something outside the render, such as a required resource.
    const bool refused = resource.ready == Ready::kFalse;
    add(kNeverReadyRule, refused ? Severity::kWarning : Severity::kError,
        fmt::format("{} `{}` ready, even when every resource is healthy, so the XR never becomes ready",
                    refused ? "the code refuses to mark" : "nothing marks", resource.key),
        refused ? resource.ready_origin : resource.object.origin(),
        never_ready_fix(resource.object, step_named(resource.step), has_auto_ready), resource);
    return How::kNever;
  }

  void judge(const ComposedResource& resource) {
    const FirstSight sight = first_sight_.at(resource.key);
    ResourceReadiness row{.key = resource.key, .object = report::ObjectRef::of(resource.object), .round = sight.round};
    if (resource.ready != Ready::kTrue) {
      row.how = judge_unready(resource);
    } else {
      row.step = resource.ready_step;
      row.how = sight.ready ? How::kStatic : is_marked_by_code(resource) ? How::kObserved : How::kAutoReady;
      if (row.how == How::kAutoReady) note_awaited(resource, awaited_fields(resource, /*own_marks_only=*/true));
    }
    report_.resources.push_back(std::move(row));
  }

  /// Code that may hold resources back, or fill them in, until some other status appears.
  void note_other_waits() {
    std::set<std::string> fields;
    for (const StepReport& step : report_.settled().steps) {
      for (const StatusRead& read : reads_.of(step).others) {
        const auto supplies = [&](const auto& entry) { return has_field(entry.second, read); };
        if (std::find(noted_.begin(), noted_.end(), read.origin) != noted_.end() ||
            std::any_of(observed_.begin(), observed_.end(), supplies) || has_field(input_.xr, read)) {
          continue;
        }
        if (const std::string field = join(read.path, "."); fields.insert(field).second) {
          report_.findings.push_back(make_finding(kWaitsRule, Severity::kNote,
                                                  fmt::format("the code waits for `{}`, which was not supplied", field),
                                                  read.origin, std::string(kSupplyStatus)));
        }
      }
    }
    for (const Result& result : report_.settled().results) {
      if (result.holds_resource_back && step_named(result.step).builtin != &kSequencer) {
        report_.findings.push_back(
            make_finding(kWaitsRule, Severity::kNote, result.message, result.origin, std::string(kSupplyStatus)));
      }
    }
  }

  void note_sequencer_waits() {
    for (const Result& result : report_.settled().results) {
      if (!result.holds_resource_back || step_named(result.step).builtin != &kSequencer) continue;
      // With status missing, what it waits for may only be waiting in turn.
      report_.findings.push_back(
          report_.lacks_status
              ? make_finding(kWaitsRule, Severity::kNote, result.message, result.origin, std::string(kSupplyStatus))
              : make_finding(kHeldBackRule, Severity::kWarning,
                             "even when every resource is healthy, the step reports: " + result.message, result.origin,
                             "name a resource that is composed, and put this step after the one that marks it ready"));
    }
  }

  const Renderer& renderer_;
  const Value& rules_;
  StatusReadIndex& reads_;
  RenderInput input_;
  ReadinessReport report_;
  std::map<std::string, Value> observed_;
  std::map<std::string, FirstSight> first_sight_;
  std::set<Identity> reported_;
  std::vector<Origin> noted_;
};

}  // namespace

std::string_view to_string(ResourceReadiness::How how) {
  constexpr std::array<std::string_view, 5> kNames = {"static", "observed", "auto-ready", "unknown", "never"};
  return kNames[static_cast<std::size_t>(how)];
}

ReadinessChecker::ReadinessChecker(const Renderer& renderer, const Sources& sources, Value observed_status)
    : renderer_(renderer),
      observed_status_(std::move(observed_status)),
      reads_(std::make_unique<StatusReadIndex>(sources)) {
  check_observed_status(observed_status_);
}

ReadinessChecker::~ReadinessChecker() = default;

const RenderResult& ReadinessReport::settled() const {
  const bool last_counts = reconciles.size() == 1 || reconciles.back().result.status == RenderStatus::kRendered;
  return reconciles[reconciles.size() - (last_counts ? 1 : 2)].result;
}

ReadinessReport ReadinessChecker::check(const RenderInput& input) const {
  return ReadinessRun(renderer_, observed_status_, *reads_, input).run();
}

}  // namespace crosscheck::compose
