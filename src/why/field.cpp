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

using doc::Value;

/// A step that changed the field. It has no `value` if it removed it.
struct Write {
  const compose::StepReport* step = nullptr;
  const Value* value = nullptr;
};

std::vector<Write> writes_to(const Subject& subject, const doc::Path& path) {
  std::vector<Write> writes;
  const Value* before = nullptr;
  for (const compose::StepReport& step : subject.pass.result.steps) {
    if (!step.unchecked.empty()) continue;
    const Value* object = subject.after(step);
    const Value* now = object == nullptr ? nullptr : doc::find_at(*object, path);
    // What comes back from another program has lost its origin, whether that touched it or not.
    const bool is_same =
        now == nullptr || before == nullptr
            ? now == before
            : *now == *before && (now->origin() == before->origin() || now->origin() == step.origin || !now->origin());
    if (!is_same) writes.push_back({&step, now});
    before = now;
  }
  return writes;
}

bool overlaps(const std::string& target, const doc::Path& path) {
  const auto plain = [](const std::string& text) {
    return replace_all(replace_all(replace_all(text, "\"", ""), "[", "."), "]", "") + ".";
  };
  const std::string field = plain(doc::to_string(path));
  return matches_wildcard(plain(target) + "*", field) || plain(target).starts_with(field);
}

void add_skipped_patches(const Replay& replay, const Subject& subject, const doc::Path& path,
                         std::vector<Reason>& reasons) {
  std::optional<Decisions> decisions;
  for (const compose::StepReport& step : subject.pass.result.steps) {
    if (step.builtin != &compose::kPatchAndTransform || !step.unchecked.empty()) continue;
    if (!decisions) decisions.emplace(replay.trace(), subject.pass);
    for (const Value& resource : step.input["resources"].items()) {
      if (subject.resource != nullptr && resource["name"] != subject.resource->key) continue;
      for (const Value& patch : compose::expanded_patches(resource, step.input["patchSets"])) {
        const std::string_view type = compose::patch_type(patch);
        const bool is_to_subject = has_substring(type, subject.resource != nullptr ? "From" : "ToComposite");
        const Origin skip = decisions->against(patch.place(), true);
        if (!is_to_subject || !skip || !overlaps(compose::patch_target(patch), path)) continue;
        reasons.push_back({"skipped",
                           step.name,
                           fmt::format("A patch of step `{}` would set it", step.name),
                           {Chain(replay, subject.pass).of_event(skip)}});
      }
    }
  }
}

void add_earlier_writes(const Replay& replay, const Subject& subject, const doc::Path& path,
                        const std::vector<Write>& writes, const Value* outcome, std::vector<Reason>& reasons) {
  for (std::size_t i = writes.size(); i-- > 0;) {
    const Write& write = writes[i];
    const bool is_last = i + 1 == writes.size();
    const Value* next = is_last ? outcome : writes[i + 1].value;
    if (write.value == nullptr || (next != nullptr && *next == *write.value)) continue;
    const std::string by = is_last ? "Crossplane" : fmt::format("Step `{}`", writes[i + 1].step->name);
    reasons.push_back(
        {next == nullptr ? "removed" : "overwritten",
         write.step->name,
         fmt::format("{} {} what step `{}` had set", by, next == nullptr ? "removed" : "overwrote", write.step->name),
         {Chain(replay, subject.pass).of_field(*subject.after(*write.step), path, write.step)}});
  }
}

Answer why_leaf(const Replay& replay, const Subject& subject, const Value& object, const doc::Path& path) {
  const Value& leaf = *doc::find_at(object, path);
  Answer answer = subject.blank_answer();
  answer.field = doc::to_string(path);
  answer.verdict = "set";
  answer.value = leaf;
  const bool is_given = &object == &subject.pass.result.input_xr;
  const std::vector<Write> writes = is_given ? std::vector<Write>() : writes_to(subject, path);
  Chain chain(replay, subject.pass);
  if (!writes.empty() && writes.back().value != nullptr && *writes.back().value == leaf) {
    const compose::StepReport& step = *writes.back().step;
    answer.reasons.push_back({"set",
                              step.name,
                              fmt::format("Step `{}` sets it", step.name),
                              {chain.of_field(*subject.after(step), path, &step)}});
  } else {
    answer.reasons.push_back({"set",
                              "",
                              is_given ? "The XR is given it" : "Crossplane sets it after the last step",
                              {chain.of_field(object, path, nullptr)}});
  }
  const Hop& hop = answer.reasons.front().hops.front();
  answer.is_secret = hop.is_secret || is_secret_field(object, path);
  answer.is_known = is_accounted_for(hop);
  add_earlier_writes(replay, subject, path, writes, &leaf, answer.reasons);
  if (!is_given) add_skipped_patches(replay, subject, path, answer.reasons);
  return answer;
}

Answer why_unset(const Replay& replay, const Subject& subject, const Value& object, const doc::Path& path) {
  Answer answer = subject.blank_answer();
  answer.field = doc::to_string(path);
  answer.verdict = "unset";
  add_earlier_writes(replay, subject, path, writes_to(subject, path), nullptr, answer.reasons);
  for (Reason& reason : reasons_for_gap(replay, subject, path)) answer.reasons.push_back(std::move(reason));
  if (!answer.reasons.empty()) return answer;
  answer.is_known = false;
  doc::Path present = path;
  while (doc::find_at(object, present) == nullptr) present.pop_back();
  const Value& holder = *doc::find_at(object, present);
  const std::string hint = did_you_mean(path[present.size()].key, holder.keys());
  Reason& note = answer.reasons.emplace_back(
      Reason{"note", "",
             "No step sets it, and no condition or patch is known to keep it out" + (hint.empty() ? "" : "; " + hint)});
  for (const Origin place : literals_of(replay.trace(), holder.origin())) {
    if (note.hops.empty())
      note.hops.push_back(
          {"collection", place,
           present.empty() ? "the object is made" : fmt::format("`{}` is made", doc::to_string(present))});
  }
  return answer;
}

}  // namespace

std::vector<Reason> reasons_for_gap(const Replay& replay, const Subject& subject, const doc::Path& path) {
  std::vector<Reason> reasons;
  const Decisions decisions(replay.trace(), subject.pass);
  for (const compose::StepReport& step : subject.pass.result.steps) {
    const Value* holder = step.unchecked.empty() ? subject.after(step) : nullptr;
    Gap gap;
    for (const doc::PathSegment& segment : path) {
      if (holder == nullptr) break;
      gap.path.push_back(segment);
      gap.holders.push_back(literals_of(replay.trace(), holder->origin()));
      if (holder->is_null()) gap.holders.back() = {replay.trace().place_of(holder->origin())};
      holder = doc::find_at(*holder, {segment});
    }
    if (holder != nullptr || gap.path.empty()) continue;
    std::vector<Site> in_template = template_field_sites(step, decisions, replay.sources(), gap);
    if (in_template.empty() && subject.resource == nullptr) {
      const std::string& kind = doc::kind_of(subject.pass.result.input_xr);
      in_template = template_xr_sites(step, decisions, replay.sources(), kind, path);
    }
    for (const std::vector<Site>& sites : {kcl_field_sites(step, decisions, gap), in_template}) {
      for (const Site& site : sites) {
        if (!site.obstacles.empty() || !site.filters.empty())
          reasons.push_back(reason_for_site(replay, subject.pass, step, site));
      }
    }
  }
  add_skipped_patches(replay, subject, path, reasons);
  return reasons;
}

std::vector<Answer> why_field(const Replay& replay, const Subject& subject, const doc::Path& path) {
  const compose::RenderResult& result = subject.pass.result;
  const bool is_given = subject.resource == nullptr && doc::find_at(result.xr, path) == nullptr &&
                        doc::find_at(result.input_xr, path) != nullptr;
  const Value& object = subject.resource != nullptr ? subject.resource->object : is_given ? result.input_xr : result.xr;
  const Value* field = doc::find_at(object, path);
  if (field == nullptr) return {why_unset(replay, subject, object, path)};
  std::vector<Answer> answers;
  doc::for_each_value(*field, [&](const doc::Path& below, const Value& value) {
    if (!value.empty()) return;
    doc::Path whole = path;
    whole.insert(whole.end(), below.begin(), below.end());
    answers.push_back(why_leaf(replay, subject, object, whole));
  });
  return answers;
}

}  // namespace crosscheck::why
