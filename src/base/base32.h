#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace crosscheck {

/// RFC 4648, padded.
std::string base32_encode(std::string_view bytes);
/// Padding is optional. Nothing for a character outside the upper-case alphabet.
std::optional<std::string> base32_decode(std::string_view text);

}  // namespace crosscheck
