#include "validate/diff/result.h"

namespace crosscheck::validate::diff {

bool is_destructive(const report::Finding& finding) {
  const std::string& rule = finding.rules[0];
  return report::is_failure(finding) &&
         (rule == kDeletionRule || rule == kRenamedKeyRule || rule == kExternalNameRule || rule == kImmutableRule);
}

bool is_unchecked(const report::Finding& finding) { return !finding.waived && finding.rules[0] == kUncheckedRule; }

report::Finding diff_finding(std::string_view rule, report::Severity severity, std::string message, Origin origin,
                             std::string fix) {
  return {.rules = {std::string(rule)},
          .severity = severity,
          .message = std::move(message),
          .origin = origin,
          .fix = std::move(fix),
          .sensitive = true};
}

report::Finding not_compared(std::string why, Origin origin) {
  return diff_finding(kUncheckedRule, report::Severity::kWarning, std::move(why), origin);
}

}  // namespace crosscheck::validate::diff
