#pragma once

#include <string>

#include "base/file_system.h"
#include "base/once_cache.h"
#include "flux/ignore_rules.h"

namespace crosscheck::flux {

/// Which files of a git checkout source-controller leaves out of its artifact. Safe to share between threads.
class ArtifactFilter {
 public:
  /// `ignore` is the source's `spec.ignore`.
  ArtifactFilter(const FileSystem& files, fs::path top, std::string_view ignore = {})
      : files_(files), top_(std::move(top)), own_rules_(ignore) {}

  /// What leaves it out, or the empty string. The path starts at the top.
  std::string excluder_of(const std::string& path, bool is_folder) const;

 private:
  const IgnoreRules& rules_in(const std::string& folder) const;
  bool has_any_rule() const;

  const FileSystem& files_;
  fs::path top_;
  IgnoreRules own_rules_;
  OnceCache<IgnoreRules> rules_;
  Once<bool> has_any_rule_;
};

}  // namespace crosscheck::flux
