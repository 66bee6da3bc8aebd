#pragma once

#include <cstdint>
#include <string_view>

namespace crosscheck {

/// One part of work that is split by a stable hash. The default is all of it.
struct Shard {
  std::uint64_t index = 0;
  std::uint64_t count = 1;

  /// Reads `I/N`; the empty text is all of the work. `0/N` and `N/N` are the same part, so a Kubernetes
  /// Indexed Job may count from 0 and a CI matrix from 1. Throws `Error`.
  static Shard parse(std::string_view text);

  bool owns(std::string_view key) const;
};

}  // namespace crosscheck
