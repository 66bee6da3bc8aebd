#include "report/shared_causes.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace crosscheck::report {
namespace {

using FaultKey = std::tuple<FileId, std::uint32_t, std::string>;

const Related* related_as(Related::Role role, const Finding& finding) {
  const auto found = std::find_if(finding.related.begin(), finding.related.end(),
                                  [&](const Related& related) { return related.role == role; });
  return found == finding.related.end() ? nullptr : &*found;
}

// Its place and its words. A schema may quote a field's value, or blame the XR that gave it, and both differ from test
// to test, so there the field stands for the fault. CEL rules may share a field.
FaultKey fault_key(const Finding& finding, const Cause& cause, const Sources& sources) {
  const bool is_of_field = cause.rule.starts_with("schema/") && cause.rule != "schema/cel" && !finding.path.empty();
  const Related* copy = is_of_field ? related_as(Related::Role::kCopy, finding) : nullptr;
  const Origin place = sources.outermost(copy != nullptr ? copy->origin : finding.origin);
  return {place.file, place.offset, is_of_field ? finding.path + ' ' + cause.rule : cause.message};
}

}  // namespace

void merge_shared_causes(Findings& findings, const Sources& sources) {
  if (std::none_of(findings.begin(), findings.end(), [](const Finding& finding) { return finding.cause != nullptr; }))
    return;
  std::map<FaultKey, Finding*> first;
  for (Finding& finding : findings) {
    if (!is_failure(finding) || finding.cause) continue;
    for (const std::string& rule : finding.rule_names()) {
      first.try_emplace(fault_key(finding, {rule, finding.message}, sources), &finding);
      first.try_emplace(fault_key(finding, {rule, finding.message_with_rules()}, sources), &finding);
    }
  }
  std::map<const Finding*, std::size_t> repeats;
  std::vector<bool> is_merged;
  is_merged.reserve(findings.size());
  for (Finding& finding : findings) {
    const Related* test = is_failure(finding) && finding.cause ? related_as(Related::Role::kTest, finding) : nullptr;
    Finding& kept = test == nullptr
                        ? finding
                        : *first.try_emplace(fault_key(finding, *finding.cause, sources), &finding).first->second;
    is_merged.push_back(&kept != &finding);
    const auto is_that_test = [&](const Related& related) {
      return related.origin == test->origin && related.message == test->message;
    };
    if (&kept == &finding || std::any_of(kept.related.begin(), kept.related.end(), is_that_test)) continue;
    kept.related.push_back(*test);
    if (kept.cause) kept.message = fmt::format("{} tests: {}", ++repeats[&kept] + 1, kept.cause->message);
  }
  Findings distinct;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    if (!is_merged[i]) distinct.push_back(std::move(findings[i]));
  }
  findings = std::move(distinct);
}

}  // namespace crosscheck::report
