#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "compose/functions/patch/input.h"
#include "compose/functions/patch/patches.h"
#include "doc/object.h"
#include "why/chain.h"
#include "why/questions.h"

namespace crosscheck::why {
namespace {

/// A loop may leave out thousands.
constexpr std::size_t kMostTurnsShown = 5;

bool is_called(const doc::Value& object, const std::string& key, std::string_view kind, std::string_view name) {
  return equal_ignoring_case(doc::kind_of(object), kind) &&
         (name.empty() || key == name || doc::name_of(object) == name);
}

void add_removals(const Replay& replay, const Pass& pass, std::string_view kind, std::string_view name,
                  Answer& answer) {
  const compose::StepReport* before = nullptr;
  for (const compose::StepReport& step : pass.result.steps) {
    if (!step.unchecked.empty()) continue;
    for (const auto& [key, resource] : before == nullptr ? step.desired.resources : before->desired.resources) {
      const auto now = step.desired.resources.find(key);
      const bool is_gone = now == step.desired.resources.end();
      if (!is_called(resource.object, key, kind, name) || (!is_gone && is_called(now->second.object, key, kind, name)))
        continue;
      Related cause{step.origin, "this step leaves it out"};
      if (step.removals.contains(key)) cause = step.removals.at(key);
      if (!is_gone) cause = {replay.trace().place_of(now->second.object.origin()), "this takes its key"};
      answer.reasons.push_back({"removed",
                                step.name,
                                fmt::format("Step `{}` {} what an earlier step composed as `{}`", step.name,
                                            is_gone ? "removes" : "replaces", key),
                                {{"collection", replay.trace().place_of(resource.object.origin()), "it is composed"},
                                 {"function", cause.origin, cause.message}}});
    }
    before = &step;
  }
}

void add_held_back(const Replay& replay, const Pass& pass, const compose::StepReport& step, const Decisions& decisions,
                   std::string_view kind, std::string_view name, Answer& answer) {
  for (const doc::Value& resource : step.input["resources"].items()) {
    const std::string& key = resource["name"].str();
    if (!is_called(resource["base"], key, kind, name) || step.desired.resources.contains(key)) continue;
    for (const doc::Value& patch : compose::expanded_patches(resource, step.input["patchSets"])) {
      const Origin skip = decisions.against(patch.place(), true);
      if (!skip || !compose::is_required(patch) || !has_substring(compose::patch_type(patch), "From")) continue;
      answer.reasons.push_back(
          {"kept-out",
           step.name,
           fmt::format("Step `{}` holds `{}` back until the source of a Required patch exists", step.name, key),
           {Chain(replay, pass).of_event(skip)}});
      break;
    }
  }
}

}  // namespace

Reason reason_for_site(const Replay& replay, const Pass& pass, const compose::StepReport& step, const Site& site) {
  Chain chain(replay, pass);
  Hop hop{"site", site.place, "it is written here"};
  for (const Origin obstacle : site.obstacles) hop.because.push_back(chain.of_event(obstacle));
  std::string says = fmt::format("Step `{}` has it, but keeps it out", step.name);
  if (site.obstacles.empty() && !site.unused_variable.empty()) {
    says = fmt::format("Step `{}` assigns it to `{}`, which nothing reads", step.name, site.unused_variable);
  } else if (site.obstacles.empty()) {
    says = fmt::format("Step `{}` has it, and keeps it out in {} of a loop or call; this one may be among them",
                       step.name, count_of(site.filters.size(), "turn"));
    for (const Origin filter : site.filters) {
      if (hop.because.size() < kMostTurnsShown) hop.because.push_back(chain.of_event(filter));
    }
  }
  return {"kept-out", step.name, std::move(says), {std::move(hop)}};
}

Answer why_composed(const Replay& replay, const Subject& subject) {
  const compose::ComposedResource& resource = *subject.resource;
  const doc::Trace& trace = replay.trace();
  Answer answer = subject.blank_answer();
  answer.verdict = "composed";
  const auto& steps = subject.pass.result.steps;
  const auto step =
      std::find_if(steps.begin(), steps.end(), [&](const auto& one) { return one.name == resource.step; });
  const Origin origin = subject.after(*step)->origin();
  const std::vector<Origin> literals = literals_of(trace, origin);
  Chain chain(replay, subject.pass);
  Hop hop{"site", literals.empty() ? trace.place_of(origin) : literals.back(), "it is written here"};
  hop.because = chain.of_choosers(origin);
  // What chose the list of a KCL step's output chose all that is in it.
  for (std::size_t i = subject.pass.end_event; step->kcl_program && i-- > subject.pass.first_event;) {
    const doc::Event& event = *trace.find(trace.origin_at(i));
    if (event.kind != doc::Event::Kind::kAssignment || event.name != "items" || event.place.file == 0) continue;
    const std::vector<kcl::ProgramFile>& files = step->kcl_program->program().main().files;
    if (std::none_of(files.begin(), files.end(), [&](const auto& file) { return file.id == event.place.file; }))
      continue;
    for (Hop& cause : chain.of_choosers(trace.origin_at(i))) hop.because.push_back(std::move(cause));
    break;
  }
  answer.is_known = step->builtin != nullptr;
  if (!answer.is_known)
    hop = {"unknown", step->origin, fmt::format("`{}` returns it, and cannot be looked into", step->function)};
  answer.reasons.push_back({"composed",
                            step->name,
                            fmt::format("Step `{}` composes it as `{}`{}", step->name, resource.key,
                                        hop.because.empty() && answer.is_known ? ", under no condition" : ""),
                            {std::move(hop)}});
  for (const compose::ResourceReadiness& row : subject.pass.tree->life.resources) {
    if (row.key == resource.key && row.round > 0)
      answer.reasons.push_back({"note", "",
                                fmt::format("It first appears in reconcile {}; `--reconcile {}` says what it waits for",
                                            row.round + 1, row.round)});
  }
  return answer;
}

Answer why_not_composed(const Replay& replay, const Pass& pass, std::string_view kind, std::string_view name) {
  Answer answer{.subject = name.empty() ? std::string(kind) : fmt::format("{}/{}", kind, name),
                .within = pass.lineage,
                .verdict = "not-composed"};
  add_removals(replay, pass, kind, name, answer);
  const Decisions decisions(replay.trace(), pass);
  std::vector<Reason> open;
  for (const compose::StepReport& step : pass.result.steps) {
    if (!step.unchecked.empty()) continue;
    if (step.builtin == &compose::kPatchAndTransform) add_held_back(replay, pass, step, decisions, kind, name, answer);
    for (const std::vector<Site>& sites : {kcl_resource_sites(step, decisions, kind),
                                           template_resource_sites(step, decisions, replay.sources(), kind)}) {
      for (const Site& site : sites) {
        if (!site.obstacles.empty() || !site.filters.empty() || !site.unused_variable.empty()) {
          answer.reasons.push_back(reason_for_site(replay, pass, step, site));
        } else {
          open.push_back({"note",
                          step.name,
                          fmt::format("Step `{}` has this kind, and no condition is known to keep it out", step.name),
                          {{"site", site.place, "it is written here"}}});
        }
      }
    }
  }
  answer.is_known = !answer.reasons.empty();
  if (!answer.is_known) answer.reasons = std::move(open);
  std::vector<std::string> others;
  for (const compose::ComposedResource& resource : pass.result.resources) {
    if (is_called(resource.object, resource.key, kind, ""))
      others.push_back(fmt::format("`{}`", label_of(resource.object)));
  }
  if (!others.empty()) answer.reasons.push_back({"note", "", "Of this kind, the XR composes " + join(others, ", ")});
  return answer;
}

}  // namespace crosscheck::why
