#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/file_system.h"
#include "flux/artifact_filter.h"

namespace crosscheck::flux {

/// The files of a Flux source, as places in a checkout. Paths within it are as `clean_path` gives them.
class SourceTree {
 public:
  /// An artifact with nothing in it yet. With a filter, what source-controller leaves out is not there, links included.
  SourceTree(Sources& sources, const fs::path& root, std::shared_ptr<const ArtifactFilter> filter = nullptr)
      : sources_(&sources), root_(normal_path(root)), filter_(std::move(filter)) {}

  /// What a GitRepository with this `spec.ignore` makes of the checkout.
  static SourceTree of_checkout(Sources& sources, const fs::path& root, std::string_view ignore = {});

  Sources& sources() const { return *sources_; }
  const FileSystem& files() const { return sources_->files(); }
  const fs::path& root() const { return root_; }

  /// The same checkout and filter, with nothing mounted.
  SourceTree emptied() const { return {*sources_, root_, filter_}; }
  /// Shows the file or folder `from` of the checkout at `to`. A later one hides an earlier.
  void mount(std::string to, const std::string& from);

  /// The regular file at `path`. Reading a link that leads out of the checkout is refused.
  std::optional<fs::path> file(const std::string& path) const;
  bool is_folder(const std::string& path) const;
  /// Some of them may be left out, which `file` and `is_folder` tell.
  std::set<std::string> names_in(const std::string& folder) const;

  /// For a path that is neither a file nor a folder: `does not exist`, or why Flux does not get it.
  std::string why_missing(const std::string& path) const;
  /// A folder that `path` is probably a misspelling of, or the empty string.
  std::string similar_folder(const std::string& path) const;

 private:
  struct Mount {
    std::string to;
    std::string from;
  };

  /// From the root.
  std::vector<std::string> places_of(const std::string& path) const;
  std::string why_left_out(const std::string& place, FileKind kind) const;
  bool is_in_git(const fs::path& folder) const;
  bool holds(const std::string& place) const;

  Sources* sources_;
  fs::path root_;
  std::shared_ptr<const ArtifactFilter> filter_;
  std::vector<Mount> mounts_;
};

}  // namespace crosscheck::flux
