#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "analysis/analysis.h"
#include "checks/work.h"

/// KCL that belongs to no module, and that no step runs.
namespace crosscheck::checks {

/// Those of `files` that are such code, by folder. `modules` are the folders that are run.
std::map<std::filesystem::path, std::vector<std::filesystem::path>> loose_kcl(
    const analysis::Analysis& analysis, const std::vector<std::filesystem::path>& files,
    const std::vector<std::filesystem::path>& modules);

/// Compiles the files of one folder. A build script may paste them into other code, so a fault is only a warning.
Work compile_loose_kcl(const analysis::Analysis& analysis, const std::vector<std::filesystem::path>& files);

}  // namespace crosscheck::checks
