#pragma once

#include <bitset>

#include "doc/value.h"

namespace crosscheck::doc {

/// For readers, which build a map with `Value::map_of` before they know that its keys differ.
inline bool has_repeated_key(const Value& map) {
  constexpr std::size_t kSketches = 128;
  std::bitset<kSketches> seen;
  bool may_repeat = false;
  for (const auto& [key, value] : map.entries()) {
    const std::size_t sketch = (key.size() * 11 + static_cast<unsigned char>(key[0])) % kSketches;
    may_repeat |= seen[sketch];
    seen[sketch] = true;
  }
  if (!may_repeat) return false;
  for (const auto& [key, value] : map.entries()) {
    if (map.find(key) != &value) return true;
  }
  return false;
}

}  // namespace crosscheck::doc
