#pragma once

#include <array>
#include <string_view>

namespace crosscheck {

/// For inner loops, in which `find_first_of` would search its set again for each byte.
class ByteSet {
 public:
  constexpr explicit ByteSet(std::string_view bytes) {
    for (const char byte : bytes) members_[static_cast<unsigned char>(byte)] = true;
  }

  constexpr bool contains(char byte) const { return members_[static_cast<unsigned char>(byte)]; }

 private:
  std::array<bool, 256> members_{};
};

}  // namespace crosscheck
