#include "why/why.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "doc/object.h"
#include "why/questions.h"

namespace crosscheck::why {
namespace {

/// `KIND[.GROUP][/NAME]`.
struct Wanted {
  explicit Wanted(std::string_view text) {
    const std::size_t slash = std::min(text.find('/'), text.size());
    const std::size_t dot = std::min(text.find('.'), slash);
    kind = text.substr(0, dot);
    if (dot < slash) group = text.substr(dot + 1, slash - dot - 1);
    if (slash < text.size()) name = text.substr(slash + 1);
    if (kind.empty() || text.ends_with('/')) throw Error(fmt::format("`{}` is not KIND or KIND/NAME", text));
  }

  bool fits(const doc::Value& object, std::string_view key) const {
    return (kind == "*" || equal_ignoring_case(doc::kind_of(object), kind)) &&
           doc::group_of(doc::api_version_of(object)).starts_with(group) &&
           (name.empty() || name == doc::name_of(object) || name == key);
  }

  std::string_view kind;
  std::string_view group;
  std::string_view name;
};

void add_answers(const Replay& replay, const Subject& subject, const std::string& field, std::vector<Answer>& answers) {
  if (field.empty()) {
    answers.push_back(subject.resource == nullptr ? why_ready(replay, subject.pass) : why_composed(replay, subject));
    return;
  }
  const std::string_view text = std::string_view(field).substr(field.starts_with('.') ? 1 : 0);
  const doc::Path path = text.empty() ? doc::Path() : doc::parse_path(text);
  // A nested XR's spec is what its parent composed, and its status what its own composition wrote.
  if (subject.resource == nullptr && subject.pass.lineage.size() > 1 && !path.empty()) return;
  for (const Pass* inner : subject.pass.nested) {
    if (subject.resource == nullptr || inner->tree->key != subject.resource->key || path.empty()) continue;
    const bool is_defaulted = doc::find_at(subject.resource->object, path) == nullptr &&
                              doc::find_at(inner->result.input_xr, path) != nullptr;
    if (path.front().key != "status" && !is_defaulted) continue;
    for (Answer& one : why_field(replay, {*inner}, path)) answers.push_back(std::move(one));
    return;
  }
  for (Answer& one : why_field(replay, subject, path)) answers.push_back(std::move(one));
}

std::vector<Reason> steps_not_run(const Replay& replay) {
  std::vector<Reason> notes;
  for (const Pass& pass : replay.passes()) {
    for (const compose::StepReport& step : pass.plain().result.steps) {
      if (step.unchecked.empty()) continue;
      notes.push_back({"note",
                       step.name,
                       fmt::format("Step `{}` did not run, and may change this", step.name),
                       {{"unknown", step.origin, step.unchecked}}});
    }
  }
  return notes;
}

/// The code that was not searched for a kind.
std::vector<Reason> code_not_read(const Replay& replay) {
  std::vector<Reason> notes;
  for (const Pass& pass : replay.passes()) {
    for (const compose::StepReport& step : pass.plain().result.steps) {
      if (step.builtin != nullptr || !step.unchecked.empty()) continue;
      notes.push_back({"note",
                       step.name,
                       fmt::format("Step `{}` cannot be looked into", step.name),
                       {{"unknown", step.origin, fmt::format("it runs `{}`", step.function)}}});
    }
  }
  for (const analysis::RenderTree* tree : replay.unrendered())
    notes.push_back({"note", "", fmt::format("The nested XR {} does not render", label_of(tree->xr.value))});
  return notes;
}

std::vector<Answer> why_absent(const Replay& replay, const Wanted& wanted, const std::string& subject) {
  std::vector<Answer> answers;
  std::vector<std::string> kinds;
  for (const Pass& pass : replay.passes()) {
    kinds.push_back(doc::kind_of(pass.result.input_xr));
    for (const compose::ComposedResource& resource : pass.result.resources)
      kinds.push_back(doc::kind_of(resource.object));
    Answer one = why_not_composed(replay, pass, wanted.kind, wanted.name);
    if (!one.reasons.empty()) answers.push_back(std::move(one));
  }
  if (!answers.empty()) return answers;
  std::vector<Reason> notes = code_not_read(replay);
  if (!notes.empty() || !steps_not_run(replay).empty()) {
    return {{.subject = subject,
             .within = replay.passes().front().lineage,
             .verdict = "not-composed",
             .reasons = std::move(notes),
             .is_known = false}};
  }
  std::sort(kinds.begin(), kinds.end());
  kinds.erase(std::unique(kinds.begin(), kinds.end()), kinds.end());
  const std::string hint = did_you_mean(wanted.kind, kinds);
  throw Error(fmt::format("the render has no `{}`, and no step is known to compose that kind", subject),
              replay.passes().front().tree->composition->value.place(),
              hint.empty() ? "it has " + join(kinds, ", ") : hint);
}

}  // namespace

const doc::Value* Subject::after(const compose::StepReport& step) const {
  if (resource == nullptr) return &step.desired.composite.object;
  const auto found = step.desired.resources.find(resource->key);
  return found == step.desired.resources.end() ? nullptr : &found->second.object;
}

Answer Subject::blank_answer() const {
  if (resource != nullptr) return {.subject = label_of(resource->object), .within = pass.lineage};
  return {.subject = pass.lineage.back(), .within = {pass.lineage.begin(), pass.lineage.end() - 1}};
}

std::vector<Answer> answer(const Replay& replay, const Question& question) {
  const Wanted wanted(question.subject);
  std::vector<Answer> answers;
  for (const Pass& pass : replay.passes()) {
    if (wanted.fits(pass.result.input_xr, pass.tree->key) || wanted.fits(pass.tree->xr.value, pass.tree->key))
      add_answers(replay, {pass}, question.field, answers);
    for (const compose::ComposedResource& resource : pass.result.resources) {
      if (wanted.fits(resource.object, resource.key)) add_answers(replay, {pass, &resource}, question.field, answers);
    }
  }
  if (answers.empty()) answers = why_absent(replay, wanted, question.subject);
  const std::vector<Reason> notes = steps_not_run(replay);
  std::set<std::string> secret_keys = secret_keys_in(replay);
  // Whoever asks about a key knows it.
  std::erase_if(secret_keys, [&](const std::string& key) { return has_substring(question.field, key); });
  for (Answer& one : answers) {
    one.reasons.insert(one.reasons.end(), notes.begin(), notes.end());
    one.is_known = one.is_known && notes.empty();
    mask(one, replay.sources(), secret_keys);
  }
  return answers;
}

}  // namespace crosscheck::why
