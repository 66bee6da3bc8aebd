#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compose/builtins.h"
#include "compose/project/function_source.h"

namespace crosscheck::compose {

/// What a Python function needs in order to run.
struct PythonProgram {
  /// Such as `>=3.11,<3.14`.
  std::string python_versions;
  /// Names with versions, never a path or a URL: pip would run code to install those.
  std::set<std::string> requirements;
  /// `NAME==VERSION`, from a lock.
  std::set<std::string> constraints;
  /// Its own, and then those of the repository's packages that it depends on.
  std::vector<std::filesystem::path> folders;
  /// For the launcher: `MODULE:CALLABLE`, `module`, `script`, or `plain-script` if `async def` is not awaited.
  std::string entry;
};

/// Throws `Error`.
PythonProgram read_python_project(const FileSystem& files, const FunctionSource& source);

/// What the image of that release of function-python has. Nothing if we do not know the release.
std::optional<PythonProgram> script_runtime_of(Release release);
/// For scripts whose release nothing names.
PythonProgram any_script_runtime();

}  // namespace crosscheck::compose
