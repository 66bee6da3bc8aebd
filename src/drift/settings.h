#pragma once

#include <string>
#include <vector>

#include "base/shard.h"
#include "doc/path.h"
#include "doc/value.h"
#include "drift/field_names.h"

namespace crosscheck::drift {

/// Fields that are left out of the comparison, in the resources that the three patterns select.
struct IgnoreRule {
  /// Matched against `Kind` and `Kind.group`.
  std::string kind = "*";
  std::string ns = "*";
  std::string name = "*";
  std::vector<doc::Path> paths;
};

struct Settings {
  bool literal = false;
  /// Keep the equated values and the extra keys, which are otherwise only counted.
  bool verbose = false;
  std::vector<IgnoreRule> ignore;
  Shard shard;

  /// The ignored paths of one resource. They point into `ignore`.
  std::vector<const doc::Path*> ignored_paths(const doc::Value& resource) const;
};

/// Reads the `drift` section of crosscheck.yaml. Throws `Error` at the entry that is wrong.
std::vector<IgnoreRule> parse_ignore_rules(const doc::Value& section);

/// Whether `pattern` names the field. Its keys may hold `*` and `?`, and it may leave out list indexes.
bool path_matches(const doc::Path& pattern, const Trail& trail);

}  // namespace crosscheck::drift
