#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "base/source.h"
#include "packages/release.h"

namespace crosscheck::packages {

inline constexpr std::string_view kLockFileName = "crosscheck.lock";

/// By reference.
using Releases = std::map<std::string, Release, std::less<>>;

/// `crosscheck.lock`: the release that each of a repository's references stands for. Each use of packages, such as
/// `schemas`, has a section that it rewrites alone.
class Lock {
 public:
  /// Empty if there is no such file. Throws `Error` at the offending line.
  static Lock load(Sources& sources, const std::filesystem::path& file);

  Releases section(std::string_view name) const;
  void set_section(const std::string& name, Releases releases);

  std::string text() const;

 private:
  std::map<std::string, Releases, std::less<>> sections_;
};

}  // namespace crosscheck::packages
