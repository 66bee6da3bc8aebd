#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"

namespace crosscheck::cli {

/// Fills the options' targets. Returns false if help was asked for, having printed it. Throws `Error`.
bool parse_arguments(const Options& options, std::string_view command, std::string_view summary,
                     std::vector<std::string> arguments);

}  // namespace crosscheck::cli
