#pragma once

#include <compare>
#include <optional>
#include <string_view>

namespace crosscheck::compose {

/// A release of Crossplane or of a function.
struct Release {
  int major = 0;
  int minor = 0;
  int patch = 0;

  /// Reads `v2.2`, `2.2.1` or `v2.3.0-rc.1`. Nothing for any other text.
  static std::optional<Release> parse(std::string_view text);

  friend auto operator<=>(const Release&, const Release&) = default;
};

inline constexpr Release kLatestCrossplane{2, 5, 0};

/// Reads a `--crossplane-version` value; the empty string and `stable` are the latest. Throws `Error`.
Release parse_crossplane_version(std::string_view text);

/// From v2.3 `crossplane render` runs the real reconciler. Before that it imitates one, with other output.
constexpr bool runs_reconciler(Release crossplane) { return crossplane >= Release{2, 3, 0}; }

}  // namespace crosscheck::compose
