#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>

namespace crosscheck {

/// A version 4 UUID made from 128 random bits.
inline std::string uuid_from_bits(std::uint64_t high, std::uint64_t low) {
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", high >> 32U, high >> 16U & 0xFFFFU, high & 0xFFFU,
                     (low >> 48U & 0x3FFFU) | 0x8000U, low & 0xFFFF'FFFF'FFFFU);
}

}  // namespace crosscheck
