#pragma once

#include <compare>
#include <filesystem>
#include <optional>
#include <vector>

#include "compose/local_modules.h"
#include "workspace/config.h"

/// Where things are in a repository. Every path here is absolute and lexically normal.
namespace crosscheck::workspace {

std::filesystem::path normal_path(const std::filesystem::path& path);

/// Whether `path` is `folder` or lies under it, going by the names alone.
bool is_under(const std::filesystem::path& path, const std::filesystem::path& folder);

/// The top of the git checkout that holds `path`.
std::optional<std::filesystem::path> git_top(const std::filesystem::path& path);

/// The repository that holds `path`: the folder of its crosscheck.yaml, else its git checkout, else the
/// working directory if that is above it, else its own folder.
std::filesystem::path repository_root(const Config& config, const std::filesystem::path& path);

/// How near one file is to another; less is nearer.
struct Distance {
  int climb = 0;  ///< The folders up to one that holds both.
  /// Less for each folder name that both have below it, as `examples/aws/` and `apis/aws/` do.
  int strangeness = 0;
  int descent = 0;

  friend auto operator<=>(const Distance&, const Distance&) = default;
};

Distance distance(const std::filesystem::path& from, const std::filesystem::path& to);

/// The files that discovery looks at, each list in byte order.
struct Listing {
  std::vector<std::filesystem::path> manifests;  ///< YAML and JSON.
  std::vector<std::filesystem::path> kcl_files;
  std::vector<std::filesystem::path> module_folders;  ///< Those with a `kcl.mod`.
  std::vector<std::filesystem::path> unreadable_folders;
};

/// Skips hidden folders, `node_modules`, what `config` excludes, links to folders, and links that dangle or
/// lead out of `root`.
Listing list_repository(const std::filesystem::path& root, const Config& config);

/// A module whose `kcl.mod` is malformed is named after its folder.
std::vector<compose::LocalModule> read_modules(const std::vector<std::filesystem::path>& folders, Sources& sources);

}  // namespace crosscheck::workspace
