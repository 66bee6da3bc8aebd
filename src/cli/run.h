#pragma once

#include <string>
#include <vector>

namespace crosscheck::cli {

/// Runs the command that the arguments name, and returns the exit status.
int run(std::vector<std::string> arguments);

}  // namespace crosscheck::cli
