#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kcl/package/package_source.h"

namespace crosscheck::kcl {

/// What the official package manager keeps on this machine: its cache, logins and settings. Only ever read.
class OfficialTool {
 public:
  explicit OfficialTool(const std::function<std::string(const char*)>& environment);

  /// `source` with the default registry and repository filled in.
  PackageSource expand(PackageSource source) const;
  std::optional<std::filesystem::path> find_cached(const PackageSource& source) const;
  /// What `kcl registry login` wrote.
  std::vector<std::filesystem::path> credential_files() const;
  bool plain_http() const { return plain_http_; }
  /// Whether KPM_NO_SUM exempts this dependency from its checksum.
  bool skips_sum(std::string_view name) const;

 private:
  std::vector<std::filesystem::path> homes_;
  std::string registry_ = "ghcr.io";
  std::string repository_ = "kcl-lang";
  std::string unchecked_names_;
  bool plain_http_ = false;
};

/// The checksum of a package's files, as kcl.mod.lock records it.
std::string package_sum(const std::filesystem::path& folder);

}  // namespace crosscheck::kcl
