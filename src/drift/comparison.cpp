#include "drift/comparison.h"

#include <algorithm>

#include "base/line_diff.h"
#include "base/text.h"
#include "crosscheck/drift.h"
#include "doc/json.h"
#include "doc/yaml.h"
#include "drift/equivalences.h"
#include "secrets/secret_text.h"

namespace crosscheck::drift {
namespace {

/// Stands for a missing key while the YAML is written, so that the key's parents remain as context.
constexpr std::string_view kMissingMark = "crosscheck-key-is-missing";

Difference masked(const Sighting& sighting, const secrets::Secrets& secrets) {
  Difference difference{.missing = sighting.observed == nullptr, .rule = sighting.rule};
  for (const Step& step : sighting.trail) {
    if (step.is_index()) {
      difference.path.emplace_back(step.index);
    } else {
      difference.path.emplace_back(secrets.masked_key(step.key));
    }
  }
  difference.name = doc::to_string(difference.path);
  if (sighting.desired != nullptr) difference.desired = secrets.masked(*sighting.desired);
  if (sighting.observed != nullptr) difference.observed = secrets.masked(*sighting.observed);
  const auto covered = [&](const doc::Value* value) { return value != nullptr && secrets.covers(*value); };
  // A list or a policy is shown without its hidden parts, unless nothing that is left of it differs.
  difference.redacted = (covered(sighting.desired) || covered(sighting.observed)) &&
                        (difference.desired == secrets::kRedacted || difference.observed == secrets::kRedacted ||
                         difference.desired == difference.observed);
  if (difference.redacted) difference.desired = difference.observed = secrets::kRedacted;
  return difference;
}

std::vector<Difference> masked_and_sorted(const std::vector<Sighting>& sightings,
                                          const std::function<const secrets::Secrets&()>& secrets) {
  std::vector<Difference> differences;
  differences.reserve(sightings.size());
  for (const Sighting& sighting : sightings) differences.push_back(masked(sighting, secrets()));
  std::stable_sort(differences.begin(), differences.end(),
                   [](const Difference& a, const Difference& b) { return a.name < b.name; });
  return differences;
}

/// An index joins its list's key, as in `rules[2]`, so that the other items need not be shown.
void place_in_excerpt(doc::Value& document, const doc::Path& path, doc::Value value) {
  std::vector<std::string> keys;
  for (const doc::PathSegment& segment : path) {
    if (segment.index) {
      keys.back() += "[" + std::to_string(*segment.index) + "]";
    } else {
      keys.push_back(segment.key);
    }
  }
  doc::Value* target = &document;
  for (const std::string& key : keys) target = &target->edit(key);
  *target = std::move(value);
}

/// JSON in a string is laid out in one way on both sides, so that only the lines that matter differ.
doc::Value laid_out(const doc::Value& value) {
  const std::optional<doc::Value> json = doc::embedded_json(value);
  return json ? doc::Value(doc::to_json(*json, {.indent = 2, .sort_keys = true}) + "\n") : value;
}

std::string without_missing_keys(std::string_view yaml) {
  std::string text;
  for (const std::string_view line : split_lines(yaml)) {
    if (!line.ends_with(kMissingMark)) text.append(line).push_back('\n');
  }
  return text;
}

}  // namespace

std::size_t Comparison::more_count() const { return drift.size() - std::min(drift.size(), kMaxShownEntries); }

std::vector<std::string> Comparison::redacted_paths(std::size_t limit) const {
  std::vector<std::string> paths;
  for (std::size_t i = 0; i < std::min(limit, drift.size()); ++i) {
    if (drift[i].redacted) paths.push_back(drift[i].name);
  }
  return paths;
}

std::string Comparison::unified_diff() const {
  doc::Value desired;
  doc::Value observed;
  for (std::size_t i = 0; i < drift.size() - more_count(); ++i) {
    const Difference& entry = drift[i];
    if (entry.redacted) continue;
    const doc::Value seen = literal ? entry.observed : laid_out(entry.observed);
    place_in_excerpt(desired, entry.path, literal ? entry.desired : laid_out(entry.desired));
    place_in_excerpt(observed, entry.path, entry.missing ? doc::Value(kMissingMark) : seen);
  }
  if (desired.is_null()) return {};
  std::string diff = unified_line_diff(doc::to_yaml(desired), without_missing_keys(doc::to_yaml(observed)),
                                       "spec.forProvider", "status.atProvider");
  if (diff.ends_with('\n')) diff.pop_back();
  return diff;
}

Comparison compare(const doc::Value& for_provider, const doc::Value& at_provider, const WalkOptions& options,
                   bool keep_details, const std::function<const secrets::Secrets&()>& secrets) {
  if (for_provider.entries().empty() || at_provider.entries().empty()) return {};
  const Tally tally = walk_configured_fields(for_provider, at_provider, options);
  Comparison comparison{.eligible = true,
                        .literal = options.literal,
                        .in_sync = tally.in_sync,
                        .not_observed = tally.not_observed,
                        .observed_only = tally.observed_only,
                        .ignored = tally.ignored,
                        .drift = masked_and_sorted(tally.drift, secrets)};
  for (const Sighting& sighting : tally.equated) comparison.equivalences.push_back(sighting.rule);
  if (!keep_details) return comparison;
  comparison.equated = masked_and_sorted(tally.equated, secrets);
  for (Difference& extra : masked_and_sorted(tally.extra_keys, secrets)) {
    comparison.extra_keys.push_back(std::move(extra.name));
  }
  return comparison;
}

}  // namespace crosscheck::drift
