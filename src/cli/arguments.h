#pragma once

#include <string>
#include <vector>

#include "cli/commands.h"

namespace crosscheck::cli {

/// Fills the options' targets. Returns false if help was asked for, having printed it. Throws `Error`.
bool parse_arguments(const Options& options, const CommandEntry& command, std::vector<std::string> arguments);

}  // namespace crosscheck::cli
