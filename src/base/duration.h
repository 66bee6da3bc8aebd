#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace crosscheck {

/// As Go's `time.ParseDuration`. On failure `why`, if given, receives the reason.
std::optional<std::chrono::nanoseconds> parse_duration(std::string_view text, std::string* why = nullptr);

/// As Go's `Duration.String`: `1h30m0s`, `500µs`.
std::string format_duration(std::chrono::nanoseconds duration);

}  // namespace crosscheck
