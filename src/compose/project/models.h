#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include "base/once_cache.h"
#include "base/source.h"
#include "compose/repository.h"
#include "kcl/program/package_locator.h"

namespace crosscheck::compose {

/// Stands in for the KCL `models` that a project's tool generates, and that a fresh clone lacks. Safe to share between
/// threads.
class ProjectModels {
 public:
  /// `root` is the repository. The other two must outlive it.
  ProjectModels(Sources& sources, const std::filesystem::path& root, const Repository& repository);
  ProjectModels(const ProjectModels&) = delete;
  ProjectModels& operator=(const ProjectModels&) = delete;
  ~ProjectModels();

  /// For a path dependency of the module in `folder` that leads to no folder. Nothing unless it is a project's models.
  std::optional<kcl::LocatedPackage> stand_in(std::string_view dependency, const std::filesystem::path& folder) const;

 private:
  class Generator;

  Sources& sources_;
  std::filesystem::path root_;
  const Repository& repository_;
  OnceCache<std::shared_ptr<const Generator>> generators_;
};

}  // namespace crosscheck::compose
