#pragma once

#include <string_view>

namespace crosscheck::flux {

/// Go's patterns: `*`, `?`, `[a-z]`, `[^a-z]` and `\`. A `/` is like any character, and a malformed pattern fits
/// nothing.
bool matches_go_pattern(std::string_view pattern, std::string_view text);

}  // namespace crosscheck::flux
