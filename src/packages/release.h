#pragma once

#include <string>

#include "doc/value.h"

/// From a reference to a digest, and from a digest to content, for any kind of package.
namespace crosscheck::packages {

/// What a reference, which may be a range or a tag that moves, stood for.
struct Release {
  std::string version;
  /// `sha256:...`
  std::string digest;
  /// Set if the content came from this tag of the package's source, and not from where the reference points.
  std::string git_tag = {};

  friend bool operator==(const Release&, const Release&) = default;
};

/// `map` with the release's keys added.
doc::Value with_release(doc::Value map, const Release& release);

/// Throws `Error` at the offending line.
Release release_in(const doc::Value& map);

}  // namespace crosscheck::packages
