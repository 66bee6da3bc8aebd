#pragma once

#include <functional>

#include "cli/analysis_options.h"

namespace crosscheck::cli {

/// Calls `check` with fresh sources whenever a file of the repository is saved, until the program is interrupted.
[[noreturn]] void watch(const AnalysisOptions& analysis, Sources& first, const std::function<void(Sources&)>& check);

}  // namespace crosscheck::cli
