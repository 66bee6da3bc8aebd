#include "compose/functions/status_matchers.h"

#include <fmt/core.h>

#include <algorithm>

#include "cel/formats/time.h"
#include "compose/functions/go_pattern.h"
#include "compose/objects/findings.h"
#include "compose/objects/metadata.h"
#include "doc/object.h"

namespace crosscheck::compose {
namespace {

bool is_decodable_condition(const doc::Value& condition) {
  if (!condition.is_map()) return condition.is_null();
  for (const char* field : {"type", "status", "reason", "message"}) {
    if (!condition[field].is_string() && !condition[field].is_null()) return false;
  }
  const doc::Value& time = condition["lastTransitionTime"];
  const doc::Value& generation = condition["observedGeneration"];
  return (time.is_null() || cel::parse_timestamp(time.str())) && (generation.is_null() || generation.is_int());
}

/// A condition that a status lacks is Unknown. With no status to read, even that is empty.
Condition condition_as_decoded(const doc::Value& object, const std::string& type, const Pin& pin) {
  const bool is_always_unknown = pin.predates({0, 4, 0});
  if (!object.has("status")) return {.status = is_always_unknown ? "Unknown" : ""};
  const doc::Value& status = object["status"];
  const doc::Value& all = status["conditions"];
  if (!(status.is_map() || status.is_null()) || !(all.is_list() || all.is_null()) ||
      !std::all_of(all.items().begin(), all.items().end(), is_decodable_condition)) {
    if (is_always_unknown) throw Unchecked(pin.label() + " reads a part of a malformed status", status.place());
    return {};
  }
  for (const doc::Value& found : all.items()) {
    if (found["type"].str() == type)
      return {type, found["status"].str(), found["reason"].str(), found["message"].str()};
  }
  return {.status = "Unknown"};
}

bool capture_condition(const doc::Value& wanted, const doc::Value& object, const Pin& pin, Captures& captures) {
  const Condition condition = condition_as_decoded(object, wanted["type"].str(), pin);
  const auto differs = [&](const char* field, const std::string& actual) {
    return wanted[field].is_string() && wanted[field].str() != actual;
  };
  if (differs("reason", condition.reason) || differs("status", condition.status)) return false;
  const doc::Value& message = wanted["message"];
  if (message.is_null()) return true;
  const std::optional<Captures> groups = in_context("cannot compile message regex", {}, [&] {
    return GoPattern(message.str(), message.place()).groups_in(condition.message);
  });
  if (!groups) return false;
  for (const auto& [name, text] : *groups) captures[name] = text;
  return true;
}

std::map<std::string, doc::Value> matcher_subjects(const doc::Value& matcher, const State& observed,
                                                   const std::map<std::string, doc::Value>& extra) {
  std::map<std::string, doc::Value> subjects;
  for (std::size_t i = 0; i < matcher["resources"].size(); ++i) {
    const doc::Value& name = matcher["resources"].at(i)["name"];
    const GoPattern pattern = in_context(fmt::format("cannot compile resource key regex, resourcesIndex: {}", i), {},
                                         [&] { return GoPattern(name.str(), name.place()); });
    for (const auto& [key, resource] : observed.resources) {
      if (pattern.matches(key)) subjects[key] = resource.object;
    }
    for (const auto& [key, object] : extra) {
      if (matcher["includeExtraResources"].as_bool() && pattern.matches(key)) subjects[key] = object;
    }
  }
  if (matcher["includeCompositeAsResource"].as_bool())
    subjects["function-status-transformer.reserved-keys.composite-resource"] = observed.composite.object;
  return subjects;
}

}  // namespace

std::map<std::string, doc::Value> matchable_extra_resources(const doc::Value& context) {
  std::map<std::string, doc::Value> objects;
  const doc::Value* all = context.find(kExtraResourcesKey);
  if (all == nullptr) return objects;
  const auto require = [](bool holds) {
    if (!holds) throw Error("the context does not hold them as a map of lists of objects");
  };
  require(all->is_map());
  for (const auto& [into, list] : all->entries()) {
    require(list.is_list());
    for (const doc::Value& object : list.items()) {
      require(object.is_map());
      objects[fmt::format("extra-resource.{}.{}.{}.{}.{}", into, doc::group_of(doc::api_version_of(object)),
                          doc::kind_of(object), doc::namespace_of(object), doc::name_of(object))] = object;
    }
  }
  return objects;
}

std::optional<Captures> match_status(const doc::Value& matcher, const State& observed,
                                     const std::map<std::string, doc::Value>& extra, const Pin& pin) {
  const std::map<std::string, doc::Value> subjects = matcher_subjects(matcher, observed, extra);
  const doc::List& conditions = matcher["conditions"].items();
  if (subjects.empty() || conditions.empty()) return std::nullopt;
  const std::string& type = matcher["type"].str();
  const bool first_match_wins = type == "AnyResourceMatchesAnyCondition";
  const bool any_resource = first_match_wins || type == "AnyResourceMatchesAllConditions";
  const bool any_condition = first_match_wins || type == "AllResourcesMatchAnyCondition";
  Captures captures;
  for (const auto& [key, object] : subjects) {
    std::size_t matched = 0;
    for (const doc::Value& wanted : conditions) {
      const bool holds = capture_condition(wanted, object, pin, captures);
      if (holds) ++matched;
      if (holds ? first_match_wins : !any_condition) break;
    }
    const bool fits = any_condition ? matched > 0 : matched == conditions.size();
    if (fits && any_resource) return captures;
    if (!fits && !any_resource) return std::nullopt;
  }
  return any_resource ? std::nullopt : std::optional(captures);
}

}  // namespace crosscheck::compose
