#include "kcl/stdlib/support/blake3.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace crosscheck::kcl::stdlib {
namespace {

using ChainingValue = std::array<std::uint32_t, 8>;
using HashBlock = std::array<std::uint32_t, 16>;

constexpr ChainingValue kInitialValue = {0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A,
                                         0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19};
constexpr std::array<std::size_t, 16> kPermutation = {2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8};
constexpr std::size_t kBlockBytes = 64;
constexpr std::size_t kChunkBytes = 1024;
constexpr std::uint32_t kChunkStart = 1;
constexpr std::uint32_t kChunkEnd = 2;
constexpr std::uint32_t kParentNode = 4;
constexpr std::uint32_t kRootNode = 8;

/// Mixes the four columns, then the four diagonals.
void hash_round(HashBlock& state, const HashBlock& message) {
  for (std::size_t i = 0; i < 8; ++i) {
    const std::size_t slant = i / 4;
    std::uint32_t& a = state[i % 4];
    std::uint32_t& b = state[4 + (i + slant) % 4];
    std::uint32_t& c = state[8 + (i + 2 * slant) % 4];
    std::uint32_t& d = state[12 + (i + 3 * slant) % 4];
    for (std::size_t half = 0; half < 2; ++half) {
      a += b + message[2 * i + half];
      d = std::rotr(d ^ a, half == 0 ? 16 : 8);
      c += d;
      b = std::rotr(b ^ c, half == 0 ? 12 : 7);
    }
  }
}

ChainingValue compress_block(ChainingValue value, HashBlock message, std::uint64_t chunk, std::size_t size,
                             std::uint32_t flags) {
  HashBlock state{};
  std::copy_n(kInitialValue.begin(), 4, std::copy(value.begin(), value.end(), state.begin()));
  state[12] = static_cast<std::uint32_t>(chunk);
  state[13] = static_cast<std::uint32_t>(chunk >> 32U);
  state[14] = static_cast<std::uint32_t>(size);
  state[15] = flags;
  for (int round = 0; round < 7; ++round) {
    hash_round(state, message);
    const HashBlock before = message;
    for (std::size_t i = 0; i < message.size(); ++i) message[i] = before[kPermutation[i]];
  }
  for (std::size_t i = 0; i < value.size(); ++i) value[i] = state[i] ^ state[i + 8];
  return value;
}

ChainingValue hash_subtree(std::string_view data, std::uint64_t chunk, std::uint32_t root) {
  if (data.size() > kChunkBytes) {
    const std::size_t left_bytes = std::bit_floor(data.size() - 1);
    const ChainingValue left = hash_subtree(data.substr(0, left_bytes), chunk, 0);
    const ChainingValue right = hash_subtree(data.substr(left_bytes), chunk + left_bytes / kChunkBytes, 0);
    HashBlock message{};
    std::copy(right.begin(), right.end(), std::copy(left.begin(), left.end(), message.begin()));
    return compress_block(kInitialValue, message, 0, kBlockBytes, kParentNode | root);
  }
  ChainingValue value = kInitialValue;
  for (std::size_t start = 0; start == 0 || start < data.size(); start += kBlockBytes) {
    const std::string_view block = data.substr(start, kBlockBytes);
    HashBlock message{};
    for (std::size_t i = 0; i < block.size(); ++i) {
      message[i / 4] |= std::uint32_t{static_cast<unsigned char>(block[i])} << (8 * (i % 4));
    }
    const bool last = start + kBlockBytes >= data.size();
    value = compress_block(value, message, chunk, block.size(),
                           (start == 0 ? kChunkStart : 0) | (last ? kChunkEnd | root : 0));
  }
  return value;
}

}  // namespace

std::string blake3(std::string_view data) {
  std::string bytes;
  for (const std::uint32_t word : hash_subtree(data, 0, kRootNode)) {
    for (unsigned shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(word >> shift);
  }
  return bytes;
}

}  // namespace crosscheck::kcl::stdlib
