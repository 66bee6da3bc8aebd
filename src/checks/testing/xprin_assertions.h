#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "analysis/analysis.h"
#include "checks/testing/test_result.h"

namespace crosscheck::checks {

/// A render as xprin sees it.
struct XprinOutput {
  /// The XR first.
  doc::List documents;
  /// By `Kind/name`, so that of two with no name only the last counts.
  std::map<std::string, doc::Value> by_name;
};

/// Checks a test's `assertions` of every engine. Goldens are named from `folder`.
void check_xprin_assertions(const analysis::Analysis& analysis, const doc::Value& assertions, const XprinOutput& output,
                            const std::filesystem::path& folder, TestResult& test);

}  // namespace crosscheck::checks
