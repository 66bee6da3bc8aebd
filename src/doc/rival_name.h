#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace crosscheck::doc {

/// The name that `word` may stand for if it is not the nearest of `names`, or the empty string.
inline std::string rival_name(std::string_view word, std::vector<std::string> names) {
  const std::optional<std::string> nearest = closest_match(word, names);
  if (!nearest) return {};
  std::erase(names, *nearest);
  return closest_match(word, names).value_or("");
}

}  // namespace crosscheck::doc
