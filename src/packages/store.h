#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

#include "packages/release.h"

namespace crosscheck::packages {

/// A folder of the cache that holds packages of one use: what each reference stood for, and a folder of content for
/// each digest. Content appears whole or not at all, so threads and processes may share it.
class PackageStore {
 public:
  struct Memory {
    Release release;
    /// Less than a day old. A range or a tag that moves should otherwise be resolved again.
    bool is_recent = false;
  };

  explicit PackageStore(std::filesystem::path root) : root_(std::move(root)) {}

  /// Nothing unless the content is there too.
  std::optional<Memory> recall(std::string_view reference) const;
  /// Every repository sees this, so `release` must be what the reference's own host said, never what a lock says.
  void remember(std::string_view reference, const Release& release) const;

  std::optional<std::filesystem::path> find(std::string_view digest) const;
  /// The folder of `digest`, which `fill` makes if it is not there. If that throws, nothing is kept.
  std::filesystem::path keep(std::string_view digest,
                             const std::function<void(const std::filesystem::path&)>& fill) const;

  /// `keep`, for content that we make ourselves and an edit outdates. Making some removes all but the `count` that were
  /// used last, except those that a run may still be using.
  std::filesystem::path keep_among_latest(std::size_t count, std::string_view digest,
                                          const std::function<void(const std::filesystem::path&)>& fill) const;

  void clear() const;

 private:
  std::filesystem::path reference_file(std::string_view reference) const;
  std::filesystem::path content_folder(std::string_view digest) const;

  std::filesystem::path root_;
};

}  // namespace crosscheck::packages
