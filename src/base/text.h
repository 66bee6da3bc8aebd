#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace crosscheck {

/// Without leading and trailing ASCII white space.
std::string_view trim(std::string_view text);

/// Every piece, empty ones included: an empty text is one empty piece.
std::vector<std::string_view> split(std::string_view text, char separator);

/// Lines without their `\n`. A final `\n` starts no further line.
std::vector<std::string_view> split_lines(std::string_view text);

std::string join(const std::vector<std::string>& pieces, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
/// With LF for CRLF.
std::string with_unix_line_ends(std::string_view text);
std::string to_lower_ascii(std::string_view text);
std::string to_upper_ascii(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);

bool is_any_of(std::string_view word, std::initializer_list<std::string_view> words);

inline bool has_substring(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// The whole text as a number; no sign but `-`, and no white space.
std::optional<std::int64_t> parse_int(std::string_view text, int base = 10);
std::optional<double> parse_double(std::string_view text);

/// `1 file`, `2 files`. `plural` defaults to the noun and an `s`.
std::string count_of(std::size_t count, std::string_view noun, std::string_view plural = {});

/// Whether `text` fits a pattern in which `*` is any run of characters and `?` any one byte.
bool matches_wildcard(std::string_view pattern, std::string_view text);

/// Whether a `/`-separated path fits a pattern in which `*` and `?` stay within one segment and
/// `**` is any number of segments.
bool matches_path_glob(std::string_view pattern, std::string_view path);

/// The candidate that `word` is most likely a misspelling of, if one is close enough.
std::optional<std::string> closest_match(std::string_view word, const std::vector<std::string>& candidates);

/// "did you mean `x`?", or the empty string when nothing is close.
std::string did_you_mean(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace crosscheck
