#include "report/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/text.h"

namespace crosscheck::report {
namespace {

template <typename Item>
void add_missing(std::vector<Item>& to, const std::vector<Item>& more) {
  for (const Item& item : more) {
    if (std::find(to.begin(), to.end(), item) == to.end()) to.push_back(item);
  }
}

std::string subject_key(const Finding& finding, const Sources& sources) {
  const ObjectRef none;
  const ObjectRef& object = finding.object ? *finding.object : none;
  const Origin origin = sources.outermost(finding.origin);
  return fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}\n", origin.file, origin.offset, finding.waived, object.api_version,
                     object.kind, object.namespace_name, object.name, finding.path);
}

Findings without_repeats(Findings findings, const Sources& sources) {
  Findings distinct;
  distinct.reserve(findings.size());
  std::unordered_map<std::string, std::size_t> seen;
  for (Finding& finding : findings) {
    const std::string key = subject_key(finding, sources) + join(finding.rule_names(), ",") + '\n' + finding.message;
    const auto [first, is_new] = seen.try_emplace(key, distinct.size());
    if (is_new) {
      distinct.push_back(std::move(finding));
    } else {
      Finding& kept = distinct[first->second];
      add_missing(kept.examples, finding.examples);
      if (kept.repairs.empty()) kept.repairs = std::move(finding.repairs);
    }
  }
  return distinct;
}

void absorb(Finding& kept, Finding other) {
  if (other.severity > kept.severity) std::swap(kept, other);
  add_missing(kept.rules, other.rules);
  add_missing(kept.examples, other.examples);
  kept.sensitive |= other.sensitive;
  if (kept.sensitive && kept.excerpt) kept.excerpt->line.clear();
  if (kept.fix.empty()) kept.fix = other.fix;
  if (kept.repairs.empty()) kept.repairs = std::move(other.repairs);
  if (kept.sensitive) kept.repairs.clear();
  if (!has_substring(kept.waiver_reason, other.waiver_reason)) kept.waiver_reason += "; " + other.waiver_reason;
}

// A rule that reports twice on one field has two things to say, so it joins each finding only once.
Findings merged_by_concern(Findings findings, const Sources& sources) {
  Findings merged;
  merged.reserve(findings.size());
  std::unordered_map<std::string, std::vector<std::size_t>> groups;
  std::unordered_map<std::string, std::size_t> reports_by_rule;
  for (Finding& finding : findings) {
    if (!finding.concern.empty()) {
      const std::string key = subject_key(finding, sources) + finding.concern;
      std::vector<std::size_t>& group = groups[key];
      if (const std::size_t nth = reports_by_rule[key + '\n' + join(finding.rule_names(), ",")]++; nth < group.size()) {
        absorb(merged[group[nth]], std::move(finding));
        continue;
      }
      group.push_back(merged.size());
    }
    merged.push_back(std::move(finding));
  }
  return merged;
}

/// The name of a file, and an offset in it.
using FilePlace = std::pair<std::string_view, std::uint32_t>;

/// Keeps the order of those at one place, and returns the place of each. It makes no second list, since there may be
/// hundreds of thousands.
std::vector<FilePlace> sort_by_place(Findings& findings, const Sources& sources) {
  std::vector<std::pair<FilePlace, std::size_t>> order;
  order.reserve(findings.size());
  for (const Finding& finding : findings) {
    const Origin origin = sources.outermost(finding.origin);
    order.emplace_back(FilePlace(origin ? std::string_view(sources.name(origin.file)) : "", origin.offset),
                       order.size());
  }
  std::sort(order.begin(), order.end());
  std::vector<FilePlace> places;
  places.reserve(order.size());
  for (std::size_t first = 0; first < order.size(); ++first) {
    places.push_back(order[first].first);
    if (order[first].second == first) continue;
    Finding displaced = std::move(findings[first]);
    for (std::size_t at = first;;) {
      const std::size_t from = std::exchange(order[at].second, at);
      if (from == first) {
        findings[at] = std::move(displaced);
        break;
      }
      findings[at] = std::move(findings[from]);
      at = from;
    }
  }
  return places;
}

}  // namespace

std::string_view status_name(Status status) {
  constexpr std::string_view kNames[] = {"pass", "unchecked", "fail"};
  return kNames[static_cast<std::size_t>(status)];
}

bool passes(const Report& report, const Gate& gate) {
  const Status tolerated = gate.allow_unchecked ? Status::kUnchecked : Status::kPass;
  const auto is_tolerated = [tolerated](const auto& part) { return part.status <= tolerated; };
  const auto blocks = [&gate](const Finding& finding) { return !finding.waived && finding.severity >= gate.fail_on; };
  return std::all_of(report.criteria.begin(), report.criteria.end(), is_tolerated) &&
         std::all_of(report.targets.begin(), report.targets.end(), is_tolerated) &&
         std::none_of(report.findings.begin(), report.findings.end(), blocks);
}

Findings merge_findings(Findings findings, const Sources& sources) {
  // Only findings at one place can be one fault.
  const std::vector<FilePlace> places = sort_by_place(findings, sources);
  std::size_t kept = 0;
  for (std::size_t next = 0; next < places.size();) {
    Findings here;
    for (const FilePlace& place = places[next]; next < places.size() && places[next] == place; ++next)
      here.push_back(std::move(findings[next]));
    if (here.size() > 1) here = merged_by_concern(without_repeats(std::move(here), sources), sources);
    for (Finding& finding : here) findings[kept++] = std::move(finding);
  }
  findings.resize(kept);
  return findings;
}

}  // namespace crosscheck::report
