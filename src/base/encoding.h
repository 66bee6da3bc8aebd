#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace crosscheck {

std::string to_hex(std::string_view bytes);

/// The standard alphabet, padded.
std::string base64_encode(std::string_view bytes);

/// As Go's `StdEncoding`: padding is required and line breaks are skipped.
std::optional<std::string> base64_decode(std::string_view text);

/// Escapes everything but letters, digits and `-._~`, so the result is safe in any part of a URL.
std::string percent_encode(std::string_view text);
std::optional<std::string> percent_decode(std::string_view text);

/// Escapes text for HTML or XML, in an element or a quoted attribute.
std::string escape_markup(std::string_view text);

}  // namespace crosscheck
