#pragma once

#include <filesystem>

#include "analysis/analysis.h"
#include "checks/work.h"

namespace crosscheck::checks {

/// Whether the head of a KCL file says that a tool wrote it. Nobody is asked to edit such a file.
bool is_generated(std::string_view text);

/// Stage 1 for one file: whether a formatter would change it, and its layout faults. With `fix`, the file
/// is rewritten first, unless it is a link; nothing may have read it yet.
Work check_format(const analysis::Analysis& analysis, const std::filesystem::path& file, bool fix);

}  // namespace crosscheck::checks
