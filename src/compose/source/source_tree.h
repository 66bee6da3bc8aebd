#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "base/source.h"

namespace crosscheck::compose {

inline constexpr std::size_t kMaxSourceTreeBytes = std::size_t{1} << 30;
inline constexpr std::size_t kMaxSourceTreeEntries = 200'000;

/// What a toolchain may see of a folder. It gets a copy, so it reads nothing that we may not, and a git tree or an
/// editor's buffers serve as well as the disk.
struct SourceTree {
  std::filesystem::path folder;
  /// By their paths from `folder`.
  std::map<std::string, std::string> files;
  std::string digest;
};

/// The files that `go build` reads of a module. These two throw `Error`.
SourceTree read_go_tree(Sources& sources, const std::filesystem::path& folder);
/// All but environments, and the tests and hidden files at its top, since Python opens its data as it runs.
SourceTree read_python_tree(Sources& sources, const std::filesystem::path& folder);

/// Where a line of a text starts, and `column` bytes on. Both count from 1.
Origin origin_in(const Sources& sources, FileId file, std::int64_t line, std::int64_t column = 0);

}  // namespace crosscheck::compose
