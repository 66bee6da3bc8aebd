#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace crosscheck::drift {

inline constexpr std::size_t kUnpaired = static_cast<std::size_t>(-1);

enum class Fit : std::uint8_t {
  kNone,
  /// Nothing differs, but some configured fields are not observed.
  kPartial,
  kFull,
};

/// Pairs as many as possible of `count` desired items with as many observed ones, preferring full fits.
/// Returns each desired item's partner, or kUnpaired.
std::vector<std::size_t> pair_items(std::size_t count,
                                    const std::function<Fit(std::size_t desired, std::size_t observed)>& fit);

}  // namespace crosscheck::drift
