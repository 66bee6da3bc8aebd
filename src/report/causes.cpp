#include "report/causes.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "base/text.h"

namespace crosscheck::report {
namespace {

/// Up to this many places, each has its own entry.
constexpr std::size_t kFewPlaces = 3;

// A policy rule is not one of our own, which are registered.
bool is_policy(const Finding& finding) {
  return !finding.rules.empty() && Rule::find(finding.rule().text()) == nullptr;
}

std::string kind_key(const Finding& finding) {
  return fmt::format("{}\n{}\n{}\n", join(finding.rule_names(), ","), static_cast<int>(finding.severity),
                     finding.waiver_reason);
}

// A message may quote a value that differs between examples. Two on one field of one example are two causes.
std::vector<CauseGroup> by_place(const std::vector<const Finding*>& findings, const Sources& sources,
                                 bool ignores_values) {
  std::vector<CauseGroup> causes;
  std::unordered_map<std::string, std::size_t> by_message;
  std::unordered_map<std::string, std::size_t> by_field;
  for (const Finding* finding : findings) {
    const Origin origin = sources.outermost(finding->origin);
    const std::string place = fmt::format("{}\n{}\n{}", origin.file, origin.offset, kind_key(*finding));
    const auto [same, is_new] = by_message.try_emplace(place + finding->message, causes.size());
    if (is_new && ignores_values && !finding->examples.empty()) {
      const std::size_t like = by_field.try_emplace(place + finding->path, causes.size()).first->second;
      const auto shares_example = [&](const Finding* other) { return other->examples == finding->examples; };
      if (like < causes.size() && std::none_of(causes[like].begin(), causes[like].end(), shares_example))
        same->second = like;
    }
    if (same->second == causes.size()) causes.emplace_back();
    causes[same->second].push_back(finding);
  }
  return causes;
}

std::vector<CauseGroup> joined_across_places(std::vector<CauseGroup> causes) {
  std::vector<std::string> keys;
  std::unordered_map<std::string, std::size_t> counts;
  for (const CauseGroup& cause : causes) {
    const Finding& first = *cause.front();
    // What a policy or a lint rule says names the container or the variable, but asks for the same thing.
    const bool is_advice = is_policy(first) || (urgency_of(first) > Urgency::kUnchecked && !first.object);
    ++counts[keys.emplace_back(kind_key(first) + (is_advice ? "" : first.message))];
  }
  std::vector<CauseGroup> joined;
  std::unordered_map<std::string, std::size_t> positions;
  for (std::size_t i = 0; i < causes.size(); ++i) {
    const std::size_t position =
        counts[keys[i]] <= kFewPlaces ? joined.size() : positions.try_emplace(keys[i], joined.size()).first->second;
    if (position == joined.size()) joined.emplace_back();
    joined[position].insert(joined[position].end(), causes[i].begin(), causes[i].end());
  }
  return joined;
}

}  // namespace

bool explains_a_gap(const Finding& finding) {
  if (finding.rules.empty() || finding.severity != Severity::kWarning) return false;
  const std::string& rule = finding.rule().text();
  return rule.ends_with("unchecked") || rule.ends_with("missing-schema") || rule.ends_with("missing-dependency") ||
         rule.starts_with("render/no-") || rule == "discovery/template";
}

Urgency urgency_of(const Finding& finding) {
  if (finding.waived) return Urgency::kWaived;
  if (finding.severity == Severity::kNote) return Urgency::kNote;
  const bool is_error = finding.severity == Severity::kError;
  if (finding.rules.empty()) return is_error ? Urgency::kError : Urgency::kWarning;
  if (is_policy(finding)) return is_error ? Urgency::kPolicyError : Urgency::kAdvice;
  if (finding.rule().criterion() == CriterionId::kFormat) return is_error ? Urgency::kFormatError : Urgency::kAdvice;
  if (is_error) return Urgency::kError;
  return explains_a_gap(finding) ? Urgency::kUnchecked : Urgency::kWarning;
}

std::vector<const Finding*> by_urgency(const Findings& findings) {
  std::vector<std::pair<Urgency, const Finding*>> ranked;
  ranked.reserve(findings.size());
  for (const Finding& finding : findings) ranked.emplace_back(urgency_of(finding), &finding);
  std::sort(ranked.begin(), ranked.end());
  std::vector<const Finding*> sorted;
  sorted.reserve(ranked.size());
  for (const auto& [urgency, finding] : ranked) sorted.push_back(finding);
  return sorted;
}

std::vector<CauseGroup> group_by_cause(const Findings& findings, const Sources& sources, bool across_places) {
  std::vector<CauseGroup> causes = by_place(by_urgency(findings), sources, across_places);
  return across_places ? joined_across_places(std::move(causes)) : causes;
}

}  // namespace crosscheck::report
