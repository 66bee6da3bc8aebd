#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/source.h"

namespace re2 {
class RE2;
}

namespace crosscheck::compose {

/// A regular expression in a function's input, as Go reads it. It may match any part of a text.
class GoPattern {
 public:
  /// Throws `Error` at `origin` if it is malformed.
  GoPattern(std::string_view pattern, Origin origin);

  bool matches(std::string_view text) const;
  /// What each group matched, by name. A group with no name is under the empty one.
  std::optional<std::map<std::string, std::string>> groups_in(std::string_view text) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace crosscheck::compose
