#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "kcl/package/package_source.h"

namespace crosscheck::kcl {

/// Local folders that stand in for package sources: the `sources` section of crosscheck.yaml.
class SourceMap {
 public:
  SourceMap() = default;
  /// A key is a source with or without its version, a dependency's name (`k8s`, `k8s:1.31`), or a prefix that ends
  /// in `*`; then a `*` in the folder stands for the rest of the source, without its version.
  explicit SourceMap(std::map<std::string, std::filesystem::path> folders) : folders_(std::move(folders)) {}

  /// The folder of the most specific entry for `source`, which a dependency called `name` (if any) declared.
  std::optional<std::filesystem::path> find(const PackageSource& source, std::string_view name = {}) const;

 private:
  std::map<std::string, std::filesystem::path> folders_;
};

}  // namespace crosscheck::kcl
