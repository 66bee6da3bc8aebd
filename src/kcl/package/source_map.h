#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "doc/value.h"
#include "kcl/package/package_source.h"

namespace crosscheck::kcl {

/// Local folders that stand in for package sources: the `sources` section of crosscheck.yaml.
class SourceMap {
 public:
  /// Reads a map from sources to folders, which are relative to `base`. Null maps nothing.
  /// Throws Error at the entry that is wrong.
  static SourceMap parse(const doc::Value& section, const std::filesystem::path& base);

  /// `key` is a source with or without its version, a dependency's name (`k8s`, `k8s:1.31`),
  /// or a prefix that ends in `*`; then a `*` in `folder` stands for the rest, without the version.
  void add(std::string key, std::filesystem::path folder);

  /// The folder of the most specific entry for `source`, which a dependency called `name` (if any) declared.
  std::optional<std::filesystem::path> find(const PackageSource& source, std::string_view name = {}) const;

 private:
  struct Entry {
    std::string key;
    std::filesystem::path folder;
  };

  std::vector<Entry> entries_;
};

}  // namespace crosscheck::kcl
