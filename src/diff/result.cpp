#include "diff/result.h"

#include <algorithm>

namespace crosscheck::diff {

bool is_destructive(const report::Finding& finding) {
  const report::RuleId& rule = finding.rule();
  return report::is_failure(finding) && (rule == kDeletionRule || rule == kRenamedKeyRule ||
                                         rule == kExternalNameRule || rule == kImmutableRule || rule == kMovedRule);
}

bool is_unchecked(const report::Finding& finding) { return !finding.waived && finding.is(kUncheckedRule); }

bool passes(const Result& result, FailOn fail_on, bool allow_unchecked) {
  const auto finds = [&](auto test) { return std::any_of(result.findings.begin(), result.findings.end(), test); };
  if (fail_on == FailOn::kNever) return true;
  if (finds(is_destructive) || (!allow_unchecked && finds(is_unchecked))) return false;
  if (fail_on == FailOn::kDestructive) return true;
  const auto is_unchanged = [](const XrChange& xr) { return xr.resources.empty(); };
  const auto is_untouched = [](const ClusterChange& cluster) { return cluster.objects.empty(); };
  return !finds(report::is_failure) &&
         (fail_on == FailOn::kError || (std::all_of(result.xrs.begin(), result.xrs.end(), is_unchanged) &&
                                        std::all_of(result.clusters.begin(), result.clusters.end(), is_untouched)));
}

report::Finding diff_finding(const report::Rule& rule, report::Severity severity, std::string message, Origin origin,
                             std::string fix) {
  return {.rules = {rule},
          .severity = severity,
          .message = std::move(message),
          .origin = origin,
          .fix = std::move(fix),
          .sensitive = true};
}

report::Finding not_compared(std::string why, Origin origin) {
  return diff_finding(kUncheckedRule, report::Severity::kWarning, std::move(why), origin);
}

}  // namespace crosscheck::diff
