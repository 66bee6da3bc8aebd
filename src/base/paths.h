#pragma once

#include <filesystem>
#include <string>

/// What can be said of a path by its names alone.
namespace crosscheck {

namespace fs = std::filesystem;

/// Absolute and lexically normal, with no final slash.
fs::path normal_path(const fs::path& path);

/// Whether `path` is `folder` or lies under it. Both must be normal.
bool is_under(const fs::path& path, const fs::path& folder);

/// How many names the two start with alike.
std::size_t shared_depth(const fs::path& a, const fs::path& b);

/// Whether the name ends in `.yaml` or `.yml`, in any case.
bool is_yaml_path(const fs::path& path);
bool is_json_path(const fs::path& path);
bool is_manifest_path(const fs::path& path);

/// Relative to the working directory when that is shorter to read.
std::string display_path(const fs::path& path);

}  // namespace crosscheck
