#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace crosscheck {

/// A semantic version. Missing numbers count as zeros, and `build` plays no part in comparisons.
struct Semver {
  enum class Syntax : std::uint8_t {
    /// That of semver.org: three numbers, no `v` and no leading zeros.
    kStrict,
    /// That of Helm and Crossplane: also `v1.2` and `1.02.0`.
    kShort,
    /// That of a bound in a range: as `kShort`, but the numbers may end at an `x`, `X` or `*`.
    kBound,
    /// That of tags: any count of numbers, and any text after a `-` or `+`.
    kLoose,
  };

  /// As many as were written.
  std::vector<std::int64_t> numbers;
  std::string prerelease;
  std::string build;

  static std::optional<Semver> parse(std::string_view text, Syntax syntax);
  /// As `kShort`, but only with all three numbers: a tag that names one release, and does not move.
  static std::optional<Semver> parse_whole(std::string_view tag);

  std::int64_t number(std::size_t index) const { return index < numbers.size() ? numbers[index] : 0; }
  /// With three numbers and no `v`.
  std::string text() const;

  /// Whether it is in a range such as `>=1.2, <2 || ^3.1`, as Masterminds/semver decides for Helm and Crossplane.
  /// A pre-release is only in a range that names one. Throws `Error` for a malformed range.
  bool is_in(std::string_view range) const;

  std::weak_ordering operator<=>(const Semver& other) const;
  bool operator==(const Semver& other) const { return std::is_eq(*this <=> other); }
};

}  // namespace crosscheck
