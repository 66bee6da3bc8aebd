#include "base/base32.h"

namespace crosscheck {
namespace {

constexpr std::string_view kBase32Alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

}  // namespace

std::string base32_encode(std::string_view bytes) {
  std::string text;
  unsigned buffer = 0;
  unsigned bits = 0;
  for (const char byte : bytes) {
    buffer = buffer << 8U | static_cast<unsigned char>(byte);
    for (bits += 8; bits >= 5; bits -= 5) text += kBase32Alphabet[buffer >> (bits - 5) & 31U];
  }
  if (bits > 0) text += kBase32Alphabet[buffer << (5 - bits) & 31U];
  text.resize((text.size() + 7) / 8 * 8, '=');
  return text;
}

std::optional<std::string> base32_decode(std::string_view text) {
  std::string bytes;
  std::size_t buffer = 0;
  unsigned bits = 0;
  for (const char c : text.substr(0, text.find_last_not_of('=') + 1)) {
    const std::size_t digit = kBase32Alphabet.find(c);
    if (digit == std::string_view::npos) return std::nullopt;
    buffer = buffer << 5U | digit;
    for (bits += 5; bits >= 8; bits -= 8) bytes += static_cast<char>(buffer >> (bits - 8) & 0xFFU);
  }
  return bytes;
}

}  // namespace crosscheck
