#pragma once

#include <filesystem>
#include <vector>

#include "validate/outcome.h"
#include "validate/session.h"

namespace crosscheck::validate {

/// The `.k` files of a folder, without its tests.
std::vector<std::filesystem::path> code_files_in(const std::filesystem::path& folder);

/// Stage 2 for one module: compiles it, runs it with each of its `settings*.yaml` files (or its `kcl.yaml`),
/// and lints it. One that reads options and has no settings file cannot be run alone, and passes if a render runs it.
Work run_module(const Session& session, const std::filesystem::path& folder);

/// Runs the `*_test.k` files of one folder with the settings of `module`.
Work test_package(const Session& session, const std::filesystem::path& module, const std::filesystem::path& folder);

}  // namespace crosscheck::validate
