#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file_system.h"
#include "kcl/program/package_locator.h"

namespace crosscheck::kcl {

/// The folder from which a file's absolute imports start, and the dependency that the folder is.
struct ImportRoot {
  /// Empty for inline code that has no folder.
  std::filesystem::path folder;
  /// Empty for the module being compiled.
  std::string dependency;
  /// Set for a dependency that is written in memory.
  const PackageGenerator* generator = nullptr;
};

struct InputFile {
  /// Canonical.
  std::filesystem::path path;
  ImportRoot root;
};

struct Inputs {
  std::vector<InputFile> files;
  /// The root that the files share, or that of the working directory if they have several.
  std::filesystem::path root;
};

bool is_kcl_file(const std::filesystem::path& path);
bool is_test_file(const std::filesystem::path& path);
/// A `.k` file that is not a test.
bool is_code_file(const std::filesystem::path& path);

/// Turns folders, wildcards, `${KCL_MOD}/path` and `${NAME:KCL_MOD}/path` into files, each listed once.
/// Throws Error for an input that gives none.
Inputs expand_inputs(const FileSystem& files, const std::vector<std::filesystem::path>& inputs,
                     PackageLocator* packages);

/// The dotted path from `root` that `import written` means in `file`. Nothing if it climbs above the root.
std::optional<std::string> absolute_import_path(std::string_view written, const std::filesystem::path& file,
                                                const std::filesystem::path& root);

/// The folder, or else the `.k` file, that a dotted path names under `root`.
std::optional<std::filesystem::path> find_package_path(const FileSystem& files, const std::filesystem::path& root,
                                                       std::string_view dotted);

}  // namespace crosscheck::kcl
