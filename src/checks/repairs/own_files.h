#pragma once

#include <string>
#include <string_view>

#include "base/file_system.h"

namespace crosscheck::checks {

/// Why a repair may not change this file of the repository at `root`, to follow "it is"; empty if it may.
std::string_view why_not_editable(const FileSystem& files, const fs::path& root, const fs::path& file);

/// Gives a file a new text, in the encoding and with the byte-order mark that it has. Throws `Error`, and then leaves
/// it as it was.
void rewrite_text(const FileSystem& files, const fs::path& file, std::string_view text);

}  // namespace crosscheck::checks
