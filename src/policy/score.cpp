#include "policy/score.h"

#include <algorithm>

namespace crosscheck::policy {

int PolarisCounts::score() const {
  const std::size_t total = 2 * successes + warnings + 2 * dangers;
  if (total == 0) return 100;
  // Dividing before multiplying loses a point at exactly 29, 57 and 58 per cent, as it does upstream.
  const double share = static_cast<double>(2 * successes) / static_cast<double>(total);
  return static_cast<int>(share * 100);
}

PolarisCounts PolarisResults::count(std::span<const report::Finding> findings) const {
  PolarisCounts counts{.successes = successes};
  for (const Failure& failure : failures) {
    if (failure.first + failure.count > findings.size()) throw Error("a score needs all of its audit's findings");
    const auto run = findings.subspan(failure.first, failure.count);
    if (std::all_of(run.begin(), run.end(), [](const report::Finding& finding) { return finding.waived; })) continue;
    ++(run.front().severity == report::Severity::kError ? counts.dangers : counts.warnings);
  }
  return counts;
}

}  // namespace crosscheck::policy
