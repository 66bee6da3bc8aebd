#pragma once

#include <charconv>

namespace crosscheck {

/// What `std::from_chars` does for the formats `general` and `hex`, through the C library.
std::from_chars_result double_from_c_library(const char* first, const char* last, double& value,
                                             std::chars_format format);

/// `std::from_chars`, which macOS has for doubles only from release 26.
inline std::from_chars_result double_from_chars(const char* first, const char* last, double& value,
                                                std::chars_format format = std::chars_format::general) {
#ifdef __APPLE__
  return double_from_c_library(first, last, value, format);
#else
  return std::from_chars(first, last, value, format);
#endif
}

}  // namespace crosscheck
