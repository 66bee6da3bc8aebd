#pragma once

// Searches that take linear time whatever the texts hold. Those of std::string_view are quadratic on `aaa...ab`, so
// use these where an untrusted program chooses both texts.

#include <cstddef>
#include <string_view>

namespace crosscheck {

/// What a search counts towards a language's limit on steps.
inline constexpr std::size_t kBytesSearchedPerStep = 8;

/// As `text.find(part, from)`.
std::size_t find_text(std::string_view text, std::string_view part, std::size_t from = 0);

/// As `text.rfind(part, from)`.
std::size_t find_last_text(std::string_view text, std::string_view part, std::size_t from = std::string_view::npos);

}  // namespace crosscheck
