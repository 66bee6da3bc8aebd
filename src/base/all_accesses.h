#pragma once

#include <vector>

#include "base/footprint.h"

namespace crosscheck {

/// Those of a footprint and of its parts, at any depth.
inline std::set<Access> all_accesses(const Footprint& whole) {
  std::set<Access> accesses;
  std::set<const Footprint*> seen;
  for (std::vector<const Footprint*> pending = {&whole}; !pending.empty();) {
    const Footprint* next = pending.back();
    pending.pop_back();
    accesses.insert(next->accesses.begin(), next->accesses.end());
    for (const std::shared_ptr<const Footprint>& part : next->parts) {
      if (seen.insert(part.get()).second) pending.push_back(part.get());
    }
  }
  return accesses;
}

}  // namespace crosscheck
