#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/source.h"

namespace crosscheck::doc {

/// One step of a path as code or a patch writes it.
struct ReadStep {
  enum class Kind : std::uint8_t {
    kKey,
    kIndex,  ///< An item of a list.
    kAny,    ///< Any item or value: a computed key, or a loop over the parent.
  };

  Kind kind = Kind::kKey;
  std::string name;
  /// Where it is written, which may be in the definition of an alias.
  Origin origin;
  /// Whoever reads it allows for the path up to here being absent.
  bool is_guarded = false;

  bool is_key() const { return kind == Kind::kKey; }
  bool is(std::string_view key) const { return is_key() && name == key; }
};

using ReadPath = std::vector<ReadStep>;

/// Code asks whether what `path` leads to equals a text.
struct Comparison {
  ReadPath path;
  std::string text;
  Origin origin;  ///< Of the text.
};

/// `spec.containers[].name`.
inline std::string to_string(std::span<const ReadStep> path) {
  std::string text;
  for (const ReadStep& step : path) {
    if (step.is_key() && !text.empty()) text += '.';
    text += step.is_key() ? step.name : "[]";
  }
  return text;
}

}  // namespace crosscheck::doc
