#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "base/source.h"
#include "doc/yaml.h"

namespace crosscheck::workspace {

/// A document whose type was read without parsing it. Most of a repository's YAML is none of our
/// business, and some is not YAML at all.
struct Outline {
  std::filesystem::path path;
  FileId file = 0;
  doc::YamlChunk chunk;
  /// Empty when the type is not on a plain top-level line, as in JSON.
  std::string_view api_version;
  std::string_view kind;

  /// Whether it may be, or hold, an object of this API group.
  bool may_be_in_group(std::string_view group) const;
  Origin start() const;
};

/// Throws `Error` if the file cannot be read.
std::vector<Outline> outline_file(const std::filesystem::path& path, Sources& sources);

}  // namespace crosscheck::workspace
