#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "report/finding.h"

namespace crosscheck::policy {

/// The lowest Polaris score that passes.
inline constexpr int kPassingScore = 85;

struct PolarisCounts {
  std::size_t successes = 0;
  std::size_t warnings = 0;
  std::size_t dangers = 0;

  /// From 0 to 100, and 100 for no results.
  int score() const;
};

/// Polaris has one result for each rule and object or container, however many findings it makes.
struct PolarisResults {
  /// A run of an audit's findings.
  struct Failure {
    std::size_t first = 0;
    std::size_t count = 0;
  };

  std::size_t successes = 0;
  std::vector<Failure> failures;

  /// `findings` starts with the audit's own, in their order, wherever they have been moved since.
  /// A failure whose findings are all waived is no result, like one that Polaris exempts.
  PolarisCounts count(std::span<const report::Finding> findings) const;
};

}  // namespace crosscheck::policy
