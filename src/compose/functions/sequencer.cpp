#include <fmt/core.h>

#include <algorithm>

#include "base/duration.h"
#include "base/text.h"
#include "compose/function_set.h"
#include "compose/functions/go_pattern.h"
#include "compose/functions/state_conditions.h"
#include "compose/functions/usages.h"
#include "compose/objects/go_values.h"
#include "compose/objects/shape.h"

namespace crosscheck::compose {
namespace {

constexpr Release kAwaitsPatterns{0, 2, 0};
constexpr Release kAnchorsPatterns{0, 2, 1};
constexpr Release kHoldsPatterns{0, 2, 2};
constexpr Release kSparesObserved{0, 2, 3};
constexpr Release kRefusesUnknownFields{0, 4, 0};
constexpr Release kMakesUsages{0, 4, 0};
constexpr Release kSkipsUsagesOfUsages{0, 5, 0};
constexpr Release kMakesUsagesFirst{0, 6, 0};

struct LaterField {
  const char* name;
  Release first;
};
constexpr LaterField kLaterInputFields[] = {{"enableDeletionSequencing", kMakesUsages},
                                            {"replayDeletion", kMakesUsages},
                                            {"usageVersion", kMakesUsages},
                                            {"resetCompositeReadiness", kMakesUsages},
                                            {"cacheTTL", {0, 6, 0}}};
constexpr LaterField kLaterRuleFields[] = {
    {"condition", {0, 6, 0}}, {"deleteOnly", {0, 6, 0}}, {"createOnly", {0, 6, 1}}};

void check_later_fields(const doc::Value& parent, std::span<const LaterField> fields, const Pin& pin,
                        report::Findings& findings) {
  for (const auto& [name, first] : fields) {
    if (!pin.predates(kRefusesUnknownFields)) {
      pin.require_field(first, parent, name);
    } else if (parent.has(name)) {
      findings.push_back(pin.shortfall(first, fmt::format("ignores `{}`", name), parent[name].place()));
    }
  }
}

/// The input as the pinned release reads it.
doc::Value sequencer_input(doc::Value input, const Pin& pin, report::Findings& findings) {
  static const Shape kFirstShape("rules: [{sequence: [string]}]");
  static const Shape kShape(
      "{cacheTTL: string, enableDeletionSequencing: boolean, replayDeletion: boolean, usageVersion: string, "
      "resetCompositeReadiness: boolean, "
      "rules: [{sequence: [string], condition: string, createOnly: boolean, deleteOnly: boolean}]}");
  check_later_fields(input, kLaterInputFields, pin, findings);
  for (const doc::Value& rule : input["rules"].items()) check_later_fields(rule, kLaterRuleFields, pin, findings);
  if (pin.predates(kRefusesUnknownFields)) kFirstShape.prune(input);
  kShape.check_input(input);
  const doc::Value& ttl = input["cacheTTL"];
  if (std::string why; !ttl.str().empty() && !parse_duration(ttl.str(), &why))
    throw Error("cannot set cacheTTL: " + why, ttl.place());
  for (const doc::Value& rule : input["rules"].items()) {
    if (rule["createOnly"].as_bool() && rule["deleteOnly"].as_bool())
      throw Error("a rule cannot have both `createOnly` and `deleteOnly`", rule["createOnly"].place());
  }
  return input;
}

class Sequencer {
 public:
  Sequencer(const Request& request, StepRun& run)
      : input_(request.input),
        observed_(request.observed.resources),
        pin_(run.step.pin),
        report_(run.report),
        conditions_(request, run),
        usages_(request.input),
        response_(Response::to(request)) {}

  Response run() && {
    for (const doc::Value& rule : input_["rules"].items()) apply(rule);
    for (auto& [key, resource] : response_.desired.resources) resource.connection_details.clear();
    for (auto& [key, usage] : made_) response_.desired.resources[key] = std::move(usage);
    return std::move(response_);
  }

 private:
  using Keys = std::vector<std::string>;

  GoPattern pattern_of(const doc::Value& entry) const {
    const std::string& text = entry.str();
    const bool as_written = pin_.predates(kAnchorsPatterns) || text.starts_with('^') || text.ends_with('$');
    return {as_written ? text : fmt::format("^{}$", text), entry.place()};
  }

  Keys matching(const doc::Value& entry, const std::map<std::string, Resource>& resources) const {
    const GoPattern pattern = pattern_of(entry);
    Keys keys;
    for (const auto& [key, resource] : resources) {
      if (pattern.matches(key)) keys.push_back(key);
    }
    return keys;
  }

  /// Before the release `first`, an entry is a key and not a pattern.
  Keys desired_keys(const doc::Value& entry, Release first = {}) const {
    if (!pin_.predates(first)) return matching(entry, response_.desired.resources);
    return response_.desired.resources.contains(entry.str()) ? Keys{entry.str()} : Keys{};
  }

  void say(std::string message, Origin origin) {
    response_.results.push_back({.message = std::move(message), .origin = origin});
  }

  void apply(const doc::Value& rule) {
    const doc::List& sequence = rule["sequence"].items();
    const doc::Value& condition = rule["condition"];
    const bool applies = condition.str().empty() || conditions_.holds(condition, /*takes_dyn=*/true);
    if (!applies) {
      Keys names;
      for (const doc::Value& entry : sequence) names.push_back(entry.str());
      say(fmt::format("Skipping sequence [{}]: condition {} evaluated to false", join(names, " "),
                      go_quote(condition.str())),
          condition.place());
    }
    const bool orders_deletion = input_["enableDeletionSequencing"].as_bool() && !rule["createOnly"].as_bool();
    const bool uses_while_waiting = orders_deletion && pin_.predates(kMakesUsagesFirst);
    for (std::size_t i = 1; orders_deletion && !uses_while_waiting && i < sequence.size(); ++i)
      add_usages(sequence[i - 1], users_matching(sequence[i]), sequence[i]);
    if (!applies || rule["deleteOnly"].as_bool()) return;
    for (std::size_t i = 1; i < sequence.size(); ++i) {
      const doc::Value& entry = sequence[i];
      if (observed_.contains(entry.str())) {
        if (uses_while_waiting) add_usages(sequence[i - 1], {entry.str()}, entry);
        continue;
      }
      for (std::size_t before = 0; before < i && !holds_back(entry, sequence[before]); ++before) {
        if (uses_while_waiting) add_usages_of_ready(sequence[before], entry);
      }
    }
  }

  Keys users_matching(const doc::Value& entry) const {
    Keys keys = matching(entry, observed_);
    if (pin_.predates(kSkipsUsagesOfUsages)) return keys;
    std::erase_if(keys, [&](const std::string& key) { return usages_.is_usage(observed_.at(key).object); });
    return keys;
  }

  void add_usages(const doc::Value& used, const Keys& users, const doc::Value& entry) {
    for (const std::string& key : desired_keys(used)) {
      if (!observed_.contains(key)) continue;
      for (const std::string& user : users) {
        made_[fmt::format("{}-{}-usage", user, key)] = {
            .object = placed_at(usages_.between(observed_.at(key).object, observed_.at(user).object), entry.place()),
            .ready = Ready::kTrue,
            .ready_origin = entry.place()};
      }
    }
  }

  // These releases take it that what is ready exists.
  void add_usages_of_ready(const doc::Value& used, const doc::Value& entry) {
    const Keys users = users_matching(entry);
    for (const std::string& key : desired_keys(used)) {
      if (users.empty() || observed_.contains(key)) continue;
      throw Error(fmt::format("{} crashes, as `{}` is marked ready before it exists", pin_.label(), key), used.place(),
                  "pin v0.6.0 or later");
    }
    add_usages(used, users, entry);
  }

  std::string delay_message(const doc::Value& entry, const doc::Value& before, std::size_t ready,
                            std::size_t all) const {
    std::string state = all == 0 ? "does not exist yet" : fmt::format("is not fully ready ({} of {})", ready, all);
    if (pin_.predates(kAwaitsPatterns)) state = "is not ready or does not exist yet";
    return fmt::format("Delaying creation of {} {} because {} {}",
                       pin_.predates(kHoldsPatterns) ? "resource" : "resource(s) matching", go_quote(entry.str()),
                       go_quote(before.str()), state);
  }

  /// Takes what `entry` names out of the pipeline unless all that `before` names is ready.
  bool holds_back(const doc::Value& entry, const doc::Value& before) {
    std::map<std::string, Resource>& desired = response_.desired.resources;
    const Keys awaited = desired_keys(before, kAwaitsPatterns);
    const auto ready = static_cast<std::size_t>(std::count_if(
        awaited.begin(), awaited.end(), [&](const std::string& key) { return desired.at(key).ready == Ready::kTrue; }));
    const bool waits = awaited.empty() || ready < awaited.size();
    // Older releases meet a malformed pattern only when they have something to match it with.
    if (pin_.predates(kMakesUsages) && !waits) return false;
    const Keys held = pin_.predates(kMakesUsages) && desired.empty() ? Keys{} : desired_keys(entry, kHoldsPatterns);
    if (!waits) return false;
    say(delay_message(entry, before, ready, awaited.size()), before.place());
    for (const std::string& key : held) {
      if (observed_.contains(key) && !pin_.predates(kSparesObserved)) continue;
      desired.erase(key);
      response_.results.back().holds_resource_back = true;
      report_.removals[key] = {before.place(), awaited.empty() ? "it waits for this, which is not composed"
                                                               : "it waits for this, which is not marked ready"};
      if (input_["resetCompositeReadiness"].as_bool()) mark_xr_unready();
    }
    return true;
  }

  void mark_xr_unready() {
    Resource& xr = response_.desired.composite;
    const Origin place = input_["resetCompositeReadiness"].place();
    if (!xr.object.is_map()) {
      throw Error("function-sequencer crashes on `resetCompositeReadiness` unless an earlier step returns the XR",
                  place);
    }
    xr.ready = Ready::kFalse;
    xr.ready_origin = place;
  }

  const doc::Value& input_;
  const std::map<std::string, Resource>& observed_;
  const Pin& pin_;
  StepReport& report_;
  StateConditions conditions_;
  Usages usages_;
  Response response_;
  /// Kept apart until the end, so that no pattern matches them.
  std::map<std::string, Resource> made_;
};

Response run_sequencer(const Request& request, StepRun& run) {
  report::Findings findings;
  Request understood = request;
  understood.input = sequencer_input(request.input, run.step.pin, findings);
  Response response = Sequencer(understood, run).run();
  response.findings = std::move(findings);
  return response;
}

constexpr Release kSequencerReleases[] = {{0, 1, 2}, {0, 2, 3}, {0, 3, 0}, {0, 4, 0}, {0, 5, 0}, {0, 6, 0}};

}  // namespace

constinit const Builtin kSequencer{"function-sequencer", "sequencer.fn.crossplane.io", kSequencerReleases,
                                   run_sequencer};

}  // namespace crosscheck::compose
