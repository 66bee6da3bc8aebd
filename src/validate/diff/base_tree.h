#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/files.h"

namespace crosscheck::validate::diff {

/// Larger files of a revision are not read.
inline constexpr std::size_t kMaxBaseFileBytes = std::size_t{32} << 20;
/// The most that is written for one revision.
inline constexpr std::size_t kMaxBaseTreeBytes = std::size_t{4} << 30;

/// The files of one commit, in a temporary folder. They are read from git's object store alone, so no hook, filter
/// or file-system monitor runs, nothing is fetched, and neither the index nor the working tree is touched.
class BaseTree {
 public:
  /// `inside` is any absolute path in the checkout. Throws `Error` if there is no checkout or no such commit.
  BaseTree(const fs::path& inside, std::string revision);

  const std::string& revision() const { return revision_; }
  const std::string& commit() const { return commit_; }

  /// The counterpart of a path of the working tree. A path outside the checkout is its own counterpart.
  fs::path to_base(const fs::path& path) const;
  /// The reverse, also for a path that leads out of the copy by way of `..`.
  fs::path to_working(const fs::path& path) const;

  /// Whether a path lies in the copy, after following links.
  bool holds(const fs::path& path) const { return is_within(path, copy_); }

  /// `text` with the paths of the copy written as `REVISION:path`.
  std::string relabel(std::string_view text) const;

  /// Submodules, and files that git lacks or that are too large, as paths of the working tree.
  const std::vector<fs::path>& absent() const { return absent_; }

 private:
  std::string revision_;
  std::string commit_;
  fs::path top_;
  TemporaryFolder folder_;
  fs::path copy_;
  std::vector<fs::path> absent_;
};

}  // namespace crosscheck::validate::diff
