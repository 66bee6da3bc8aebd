#include "flux/glob.h"

#include <optional>

#include "base/unicode.h"

namespace crosscheck::flux {
namespace {

std::optional<char32_t> read_class_member(std::string_view pattern, std::size_t& at) {
  if (at >= pattern.size() || pattern[at] == '-' || pattern[at] == ']') return std::nullopt;
  if (pattern[at] == '\\' && ++at == pattern.size()) return std::nullopt;
  const char32_t member = next_code_point(pattern, at);
  return at < pattern.size() ? std::optional(member) : std::nullopt;
}

// `at` is just past the `[`.
bool fits_class(std::string_view pattern, std::size_t& at, char32_t character) {
  const bool is_negated = pattern.substr(at).starts_with('^');
  if (is_negated) ++at;
  bool is_member = false;
  do {
    const std::optional<char32_t> low = read_class_member(pattern, at);
    const std::optional<char32_t> high = low && pattern[at] == '-' ? read_class_member(pattern, ++at) : low;
    if (!high) return false;
    is_member |= *low <= character && character <= *high;
  } while (pattern[at] != ']');
  ++at;
  return is_member != is_negated;
}

bool fits_one(std::string_view pattern, std::size_t& at, char32_t character) {
  const char32_t wanted = next_code_point(pattern, at);
  if (wanted == '[') return fits_class(pattern, at, character);
  if (wanted == '\\') return at < pattern.size() && next_code_point(pattern, at) == character;
  return wanted == '?' || wanted == character;
}

}  // namespace

bool matches_go_pattern(std::string_view pattern, std::string_view text) {
  std::size_t at = 0;
  std::optional<std::size_t> after_star;
  std::size_t star_end = 0;
  for (std::size_t position = 0; position < text.size();) {
    if (at < pattern.size() && pattern[at] == '*') {
      after_star = ++at;
      star_end = position;
    } else if (at == pattern.size() || !fits_one(pattern, at, next_code_point(text, position))) {
      if (!after_star) return false;
      next_code_point(text, star_end);
      at = *after_star;
      position = star_end;
    }
  }
  return pattern.find_first_not_of('*', at) == std::string_view::npos;
}

}  // namespace crosscheck::flux
