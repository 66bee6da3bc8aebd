#pragma once

#include <filesystem>

#include "validate/outcome.h"
#include "validate/session.h"

namespace crosscheck::validate {

/// Stage 1 for one file: whether a formatter would change it, and its layout faults. With `fix`, the file
/// is rewritten first; nothing may have read it yet.
Work check_format(const Session& session, const std::filesystem::path& file, bool fix);

}  // namespace crosscheck::validate
