#pragma once

#include <string>
#include <string_view>

namespace crosscheck {

inline constexpr char32_t kReplacementCharacter = 0xFFFD;

/// The character at `position`, which is moved past it. An invalid byte is `kReplacementCharacter`.
char32_t next_code_point(std::string_view text, std::size_t& position);
void append_code_point(std::string& text, char32_t code_point);
std::size_t count_code_points(std::string_view text);
bool is_valid_utf8(std::string_view text);

/// Equal for texts that differ only in case, in the width of their letters, or in invisible characters.
std::string folded(const std::string& text);

/// File contents as UTF-8: a byte-order mark is dropped, and UTF-16 that has one is converted.
std::string decode_text(std::string bytes);

}  // namespace crosscheck
