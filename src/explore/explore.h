#pragma once

#include <string>

#include "analysis/analysis.h"
#include "checks/search/survey.h"
#include "report/ledger.h"

namespace crosscheck::explore {

struct Plan {
  checks::SurveyPlan survey;
  /// Write the XR of each fault beside the composition's first example.
  bool save = false;
  /// The same as a test.
  bool save_tests = false;
};

struct Exploration {
  report::Report report;
  std::string lcov;
};

/// Generates XRs for each composition in `scope`, and reports each distinct fault with the smallest XR that
/// shows it. Throws `Error` if the scope has no composition.
Exploration explore(const analysis::Analysis& analysis, const workspace::Scope& scope, const Plan& plan,
                    report::Terms terms);

}  // namespace crosscheck::explore
