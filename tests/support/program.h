#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "base/subprocess.h"

namespace crosscheck::test {

/// The top of the source tree.
fs::path source_directory();

/// The `crosscheck` that was built beside this test program.
fs::path program_path();

/// Runs it in `directory`, with `input` on standard input.
ProcessResult run_crosscheck(const std::vector<std::string>& arguments, const fs::path& directory = {},
                             const std::string& input = {});

}  // namespace crosscheck::test
