#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "base/source.h"

/// The functions that an Upbound or Crossplane project keeps as source, under `functions/NAME`.
namespace crosscheck::compose {

struct Project {
  /// `org/name` of the repository that it is published to.
  std::string repository;
  std::vector<std::filesystem::path> function_folders;

  /// The folder of the function that a step calls `name`, or an empty path.
  std::filesystem::path find_function(std::string_view name) const;
};

/// The project that holds `folder`, looking no higher than `root`. It has no functions if there is none.
Project find_project(Sources& sources, const std::filesystem::path& folder, const std::filesystem::path& root);

}  // namespace crosscheck::compose
