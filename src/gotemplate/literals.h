#pragma once

// Go's literals and character classes.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace crosscheck::gotemplate {

/// `strconv.ParseInt(text, 0, 64)`: a sign, `0x`, `0o`, `0b` or a leading zero, and underscores between digits.
std::optional<std::int64_t> parse_go_int(std::string_view text);
/// `strconv.ParseFloat`.
std::optional<double> parse_go_float(std::string_view text);
/// The text of a string or character literal, given without its quotes.
std::optional<std::string> unescape_go(std::string_view body, char quote);

bool is_letter(char32_t c);
bool is_digit(char32_t c);
bool is_space(char32_t c);
bool is_upper(char32_t c);
bool is_lower(char32_t c);
bool is_punctuation(char32_t c);
bool is_printable(char32_t c);
char32_t to_upper(char32_t c);
char32_t to_lower(char32_t c);

std::u32string to_runes(std::string_view text);
std::string from_runes(std::u32string_view runes);

}  // namespace crosscheck::gotemplate
