#include "base/unicode.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>

namespace crosscheck {
namespace {

// The length of the character at `position`, or a negative number if it is invalid.
utf8proc_ssize_t decode_at(std::string_view text, std::size_t position, utf8proc_int32_t& code_point) {
  return utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data() + position),
                          static_cast<utf8proc_ssize_t>(text.size() - position), &code_point);
}

// How much of the start is certainly ASCII, found eight bytes at a time.
std::size_t ascii_words_length(std::string_view text) {
  std::size_t length = 0;
  for (std::uint64_t word = 0; length + sizeof word <= text.size(); length += sizeof word) {
    std::memcpy(&word, text.data() + length, sizeof word);
    if ((word & 0x8080808080808080U) != 0) break;
  }
  return length;
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit_at = [&](std::size_t at) -> char32_t {
    const auto first = static_cast<unsigned char>(bytes[at]);
    const auto second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? first << 8U | second : second << 8U | first;
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code_point = unit_at(at);
    if (code_point >> 10U == 0x36 && at + 3 < bytes.size() && unit_at(at + 2) >> 10U == 0x37) {
      at += 2;
      code_point = 0x10000 + ((code_point & 0x3FFU) << 10U) + (unit_at(at) & 0x3FFU);
    }
    append_code_point(text, code_point);
  }
  return text;
}

}  // namespace

char32_t next_code_point(std::string_view text, std::size_t& position) {
  if (const auto byte = static_cast<unsigned char>(text[position]); byte < 0x80) {
    ++position;
    return byte;
  }
  utf8proc_int32_t code_point = 0;
  const utf8proc_ssize_t length = decode_at(text, position, code_point);
  position += length > 0 ? length : 1;
  return length > 0 ? static_cast<char32_t>(code_point) : kReplacementCharacter;
}

void append_code_point(std::string& text, char32_t code_point) {
  if (!utf8proc_codepoint_valid(static_cast<utf8proc_int32_t>(code_point))) code_point = kReplacementCharacter;
  utf8proc_uint8_t bytes[4];
  const utf8proc_ssize_t length = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code_point), bytes);
  text.append(reinterpret_cast<const char*>(bytes), length);
}

std::size_t count_code_points(std::string_view text) {
  const std::size_t ascii = ascii_words_length(text);
  return ascii + std::count_if(text.begin() + ascii, text.end(),
                               [](char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80; });
}

bool is_valid_utf8(std::string_view text) {
  for (std::size_t at = ascii_words_length(text); at < text.size();) {
    utf8proc_int32_t code_point = 0;
    const utf8proc_ssize_t length = static_cast<unsigned char>(text[at]) < 0x80 ? 1 : decode_at(text, at, code_point);
    if (length <= 0) return false;
    at += length;
  }
  return true;
}

std::string folded(const std::string& text) {
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> result(
      utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str())), &std::free);
  return result ? reinterpret_cast<const char*>(result.get()) : text;
}

std::string decode_text(std::string bytes) {
  if (bytes.starts_with("\xFF\xFE")) return from_utf16(std::string_view(bytes).substr(2), false);
  if (bytes.starts_with("\xFE\xFF")) return from_utf16(std::string_view(bytes).substr(2), true);
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  return bytes;
}

}  // namespace crosscheck
