#pragma once

#include <filesystem>
#include <vector>

#include "drift/output/writer.h"
#include "drift/settings.h"

namespace crosscheck::drift {

/// Assesses the managed resources of these files (`-` is standard input) in order, in bounded memory.
/// What cannot be read becomes a problem in the writer's summary, and the rest is still assessed.
void assess_files(const std::vector<std::filesystem::path>& files, const Settings& settings, Writer& writer);

}  // namespace crosscheck::drift
