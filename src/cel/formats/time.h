#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace crosscheck::cel {

constexpr int64_t kNanosPerSecond = 1'000'000'000;
constexpr int64_t kSecondsPerDay = 86'400;

/// Since 1970, in UTC. `nanos` is never negative.
struct Timestamp {
  int64_t seconds = 0;
  int32_t nanos = 0;
  friend auto operator<=>(const Timestamp&, const Timestamp&) = default;
};

/// `2006-01-02`, as midnight.
std::optional<Timestamp> parse_date(std::string_view text);
/// RFC 3339 as Go reads it.
std::optional<Timestamp> parse_timestamp(std::string_view text);
/// RFC 3339 in UTC, with as much of a fraction as is needed.
std::string format_timestamp(Timestamp time);
/// `90.5s`.
std::string format_seconds(int64_t nanoseconds);
/// OpenAPI's `duration` format, in nanoseconds: Go's syntax, or words as in `3 days`.
std::optional<int64_t> parse_openapi_duration(std::string_view text);

}  // namespace crosscheck::cel
