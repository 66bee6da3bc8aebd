#pragma once

#include <optional>
#include <stop_token>

#include "analysis/analysis.h"
#include "report/ledger.h"
#include "validate/memory.h"

namespace crosscheck::validate {

struct Editing {
  /// Once a stop is requested, no further job starts. Those that have ended stay in the memory.
  std::stop_token stop;
  bool allow_hooks = false;
};

/// The report of `validate` for the analysis's focus, for which only the jobs run that `memory` cannot stand in for.
/// Nothing if it was stopped. A repository with nothing to check has an empty report. See `Recall` for what the
/// analysis must keep to.
std::optional<report::Report> validate_again(const analysis::Analysis& analysis, JobMemory& memory,
                                             const Editing& editing, report::Terms terms = {});

}  // namespace crosscheck::validate
