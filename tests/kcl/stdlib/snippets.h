#pragma once

// Runs small programs. Each result is "error: MESSAGE" when the program is refused or fails.

#include <string>
#include <string_view>

#include "kcl/engine.h"

namespace crosscheck::test {

/// What the program prints, with the standard modules that it names imported.
std::string kcl_output(std::string_view program, kcl::Version version = kcl::kLatestVersion,
                       kcl::RunOptions options = {});

/// The expression's value as `json.encode` gives it.
std::string kcl_value(std::string_view expression, kcl::Version version = kcl::kLatestVersion,
                      const kcl::RunOptions& options = {});

}  // namespace crosscheck::test
