#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "report/report.h"
#include "validate/session.h"

namespace crosscheck::validate::explore {

inline constexpr std::size_t kDefaultRuns = 2000;

struct Plan {
  std::uint64_t seed = 1;
  /// For each composition. The search ends at the first bound that it meets.
  std::size_t runs = kDefaultRuns;
  /// For the whole search. Shrinking what it found takes longer.
  std::optional<std::chrono::nanoseconds> time;
  /// Write the XR of each fault beside the composition's first example.
  bool save = false;
  /// Told often, on the calling thread, how far the search has come.
  std::function<void(const std::string&)> on_progress;
  /// May mark findings as waived before the criteria are judged.
  std::function<void(report::Findings&)> excuse;
};

struct Exploration {
  report::Report report;
  std::string lcov;
};

/// Generates XRs for each composition in `scope`, and reports each distinct fault with the smallest XR that
/// shows it. Throws `Error` if the scope has no composition.
Exploration explore(const Session& session, const workspace::Scope& scope, const Plan& plan);

}  // namespace crosscheck::validate::explore
