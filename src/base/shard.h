#pragma once

#include <cstdint>
#include <string_view>

namespace crosscheck {

/// One part of work that is split by a stable hash. The default is all of it.
struct Shard {
  std::uint64_t index = 0;  ///< From 0, as a Kubernetes Indexed Job counts.
  std::uint64_t count = 1;

  /// Reads `I/N`; the empty text is all of the work. Throws `Error`.
  static Shard parse(std::string_view text);

  bool owns(std::string_view key) const;
};

}  // namespace crosscheck
