#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.h"
#include "compose/builtins.h"

/// Projects of the `up` and `crossplane` tools, which keep their functions as source.
namespace crosscheck::compose {

struct EmbeddedFunction {
  /// Of the Function that the tool makes for it.
  std::string name;
  std::filesystem::path folder;
  /// The function whose image the folder is copied into. Null for Go and Python.
  const Builtin* builtin = nullptr;
  /// Why it cannot run, if it cannot.
  std::string obstacle;
  bool is_tarball = false;
};

class Project {
 public:
  /// Stands for no project.
  Project() = default;
  /// Throws `Error` if the file is malformed.
  Project(Sources& sources, const std::filesystem::path& file);

  /// The one that holds `folder`, looking no higher than `root`.
  static Project find(Sources& sources, const std::filesystem::path& folder, const std::filesystem::path& root);

  bool exists() const { return !file_.empty(); }
  const std::filesystem::path& file() const { return file_; }
  /// Where its tool writes the KCL models.
  const std::filesystem::path& models_folder() const { return models_folder_; }
  /// The command that does.
  std::string_view build_command() const;

  /// The function that a step calls `name`, or else one whose name differs only in punctuation. Its `name` is empty if
  /// there is neither.
  EmbeddedFunction find_function(const FileSystem& files, std::string_view name) const;

  bool is_upbound() const;

 private:
  std::filesystem::path file_;
  std::filesystem::path models_folder_;
  /// Their folders are not looked into until one is asked for.
  std::vector<EmbeddedFunction> functions_;
};

}  // namespace crosscheck::compose
