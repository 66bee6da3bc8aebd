#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.h"

namespace re2 {
class RE2;
}

namespace crosscheck::policy {

/// A regular expression in Go's syntax that may match anywhere in a text.
class Pattern {
 public:
  /// Throws `Error` at `where` if it is not one.
  explicit Pattern(std::string_view source, Origin where = {});

  bool matches(std::string_view text) const;
  const std::string& source() const;

 private:
  std::shared_ptr<const re2::RE2> regex_;
};

bool matches_any(const std::vector<Pattern>& patterns, std::string_view text);

}  // namespace crosscheck::policy
