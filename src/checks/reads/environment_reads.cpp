#include "checks/reads/environment_reads.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/file_system.h"
#include "base/text.h"
#include "checks/reads/read_repairs.h"
#include "checks/reads/schema_reads.h"
#include "compose/functions/selection.h"
#include "compose/objects/metadata.h"
#include "compose/resources_mode.h"
#include "doc/object.h"

namespace crosscheck::checks {
namespace {

const report::Rule kUnknownEnvironmentFieldRule(
    {.id = "reads/unknown-environment-field",
     .criterion = report::CriterionId::kCode,
     .meaning = "A step reads a key that neither the selected EnvironmentConfigs nor an earlier step supplies.",
     .fix = "Use the environment's name for it, or add it to an EnvironmentConfig that the composition selects."});

/// A document that has `path`, with anything under it.
doc::Value holding(std::span<const doc::ReadStep> path) {
  if (path.empty() || !path[0].is_key()) return {};
  return doc::Value::map({{path[0].name, holding(path.subspan(1))}});
}

class EnvironmentJudge {
 public:
  EnvironmentJudge(const analysis::Analysis& analysis, const analysis::RenderTree& tree,
                   const std::vector<const StepReads*>& steps)
      : analysis_(analysis), steps_(steps) {
    const std::size_t position = steps.size() - 1;
    for (const compose::Reconcile& reconcile : tree.life.reconciles) {
      if (position >= reconcile.result.steps.size()) continue;
      const doc::Value& context = reconcile.result.steps[position].context;
      context_keys_ = context.keys();
      if (context[compose::kEnvironmentKey].is_map()) environments_.push_back(context[compose::kEnvironmentKey]);
    }
    // A patch may wait for a status that no render had.
    for (const StepReads* step : steps) {
      for (const PatchTarget& target : step->targets) {
        if (target.of == GivenField::Of::kEnvironment) environments_.push_back(holding(target.path));
      }
    }
    environments_.push_back(doc::Value::map());
    outline_.emplace(environments_);
    const auto earlier = std::span(tree.life.settled().steps).first(position);
    is_partial_ = may_get_more_environment(tree.composition->value, earlier);
    for (const compose::StepReport& step : earlier) note_source(step);
  }

  std::optional<report::Finding> judge_key(const Read& read) const {
    if (read.path.empty()) return std::nullopt;
    const doc::ReadStep& key = read.path[0];
    const std::optional<std::string> meant = closest_match(key.name, context_keys_);
    if (!meant || !is_misspelling(key.name, *meant) || may_be_written_by_code(key.name) ||
        std::find(context_keys_.begin(), context_keys_.end(), key.name) != context_keys_.end()) {
      return std::nullopt;
    }
    return report::Finding{.rules = {kUnknownEnvironmentFieldRule},
                           .severity = key.is_guarded ? report::Severity::kWarning : report::Severity::kError,
                           .message = fmt::format("the context has no key `{}`, {}", key.name, consequence_of(read)),
                           .origin = key.origin,
                           .fix = fmt::format("did you mean `{}`?", *meant),
                           .repairs = repairs_of_step(std::span(read.path).first(1), *meant, analysis_.sources())};
  }

  std::optional<report::Finding> judge_field(const Read& read) const {
    const std::optional<Gap> gap = outline_->find_gap(read.path);
    if (!gap || may_be_written_by_code(read.path[gap->step].name)) return std::nullopt;
    const doc::ReadStep& missing = read.path[gap->step];
    const workspace::Document* holder = config_with(std::span(read.path).first(gap->step + 1));
    const bool is_misspelt = gap->likeness == Gap::Likeness::kMisspelt;
    // Another cluster, or another XR, may get the EnvironmentConfig that has it.
    const bool is_certain =
        !is_partial_ && (holder == nullptr || !(has_selector_ || named_.contains(doc::name_of(holder->value))));
    // Code may well test for a key that only some environments have.
    const bool is_optional =
        missing.is_guarded && read.by != Read::By::kPatch && gap->likeness != Gap::Likeness::kElsewhere;
    if (!is_misspelt && (!is_certain || is_optional)) return std::nullopt;
    const bool is_error = is_certain && !missing.is_guarded && (is_misspelt || read.by == Read::By::kRequiredPatch);
    return report::Finding{
        .rules = {kUnknownEnvironmentFieldRule},
        .severity = is_error ? report::Severity::kError : report::Severity::kWarning,
        .message = fmt::format("the environment has no `{}`, {}", gap->path, consequence_of(read)),
        .origin = missing.origin,
        .fix = fix_for(*gap, is_certain ? holder : nullptr),
        .repairs = is_misspelt ? repairs_of_gap(*gap, read.path, analysis_.sources()) : std::vector<Repair>(),
        .path = gap->path};
  }

 private:
  void note_source(const compose::StepReport& step) {
    if (step.builtin != &compose::kEnvironmentConfigs) return;
    is_loaded_ = true;
    for (const doc::Value& entry : step.input["spec"]["environmentConfigs"].items()) {
      named_.insert(entry["ref"]["name"].str());
      has_selector_ = has_selector_ || !compose::is_reference(entry);
    }
  }

  /// In a branch that no render took.
  bool may_be_written_by_code(std::string_view name) const {
    return std::any_of(steps_.begin(), steps_.end() - 1, [&](const StepReads* step) {
      const auto mentions = [&](std::string_view word) {
        return std::any_of(step->files.begin(), step->files.end(),
                           [&](FileId file) { return has_substring(analysis_.sources().text(file), word); });
      };
      return mentions("Context") && mentions(name);
    });
  }

  const workspace::Document* config_with(std::span<const doc::ReadStep> path) const {
    for (const workspace::Document& config : analysis_.workspace().environment_configs) {
      Recording::note(Access::Kind::kRead, config.path);
      if (config.value["data"].is_map() && !Outline({config.value["data"]}).find_gap(path)) return &config;
    }
    return nullptr;
  }

  std::string fix_for(const Gap& gap, const workspace::Document* unselected) const {
    if (!is_loaded_ && gap.fix.empty())
      return "load the environment with function-environment-configs in an earlier step";
    if (unselected != nullptr && gap.likeness != Gap::Likeness::kMisspelt)
      return fmt::format("select the EnvironmentConfig `{}`, which has it", doc::name_of(unselected->value));
    return gap.fix.empty() ? "add it to an EnvironmentConfig that the composition selects" : gap.fix;
  }

  const analysis::Analysis& analysis_;
  const std::vector<const StepReads*>& steps_;
  std::vector<doc::Value> environments_;
  std::optional<Outline> outline_;
  std::vector<std::string> context_keys_;
  /// The EnvironmentConfigs that earlier steps ask for by name.
  std::set<std::string> named_;
  bool has_selector_ = false;
  bool is_loaded_ = false;
  /// A cluster may add to it without anything failing here.
  bool is_partial_ = false;
};

}  // namespace

bool may_get_more_environment(const doc::Value& composition, std::span<const compose::StepReport> earlier) {
  // Crossplane itself loaded environments until v1.18.
  if (composition["spec"].has("environment") && !compose::is_resources_mode(composition)) return true;
  const auto takes_many = [](const doc::Value& entry) { return entry["selector"]["mode"] == "Multiple"; };
  return std::any_of(earlier.begin(), earlier.end(), [&](const compose::StepReport& step) {
    if (step.builtin == nullptr || !step.unchecked.empty()) return true;
    const doc::Value& spec = step.input["spec"];
    const doc::List& entries = spec["environmentConfigs"].items();
    return step.builtin == &compose::kEnvironmentConfigs &&
           (spec["policy"]["resolution"] == "Optional" || std::any_of(entries.begin(), entries.end(), takes_many));
  });
}

report::Findings unknown_environment_fields(const analysis::Analysis& analysis, const analysis::RenderTree& tree,
                                            const std::vector<const StepReads*>& steps) {
  const std::vector<Read>& reads = steps.back()->reads;
  const auto is_of_context = [](const Read& read) {
    return read.of == GivenField::Of::kEnvironment || read.of == GivenField::Of::kContext;
  };
  if (std::none_of(reads.begin(), reads.end(), is_of_context)) return {};
  const EnvironmentJudge judge(analysis, tree, steps);
  report::Findings findings =
      judge_reads(reads, GivenField::Of::kEnvironment, [&](const Read& read) { return judge.judge_field(read); });
  report::append(findings,
                 judge_reads(reads, GivenField::Of::kContext, [&](const Read& read) { return judge.judge_key(read); }));
  return findings;
}

}  // namespace crosscheck::checks
