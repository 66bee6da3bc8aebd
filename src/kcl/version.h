#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace crosscheck::kcl {

/// The releases of the official engine whose results we reproduce, oldest first.
enum class Version : std::uint8_t { k0_12_3, k0_12_5, k0_13 };

inline constexpr Version kLatestVersion = Version::k0_13;
inline constexpr std::array kAllVersions = {Version::k0_12_3, Version::k0_12_5, Version::k0_13};

/// Every way in which the releases differ. Code tests a switch, never the version itself.
struct Switches {
  Version version = kLatestVersion;

  // Syntax.
  /// Triple-quoted strings lose their common indentation and an empty first line.
  bool dedents_long_strings = version >= Version::k0_12_5;
  /// `any v in a?.b[0] {...}`: the target of a quantifier may have selectors and subscripts.
  bool quantifier_target_suffixes = version >= Version::k0_12_5;
  /// A list whose first item follows `[` on the same line may go on over further lines.
  bool list_continues_after_first_line = version >= Version::k0_12_5;
  /// `lambda {a, b} -> T {...}`: parameters in braces, over several lines.
  bool braced_lambda_parameters = version >= Version::k0_12_5;

  // Evaluation.

  // Standard library and output.

  // Formatter.
};

constexpr Switches switches(Version version) { return Switches{.version = version}; }

/// "0.12.3", "0.12.5" or "0.13".
std::string_view to_string(Version version);

/// Reads a `--kcl-version` value: "0.12.3", "0.12.5", "0.13" or "0.13.N", with an optional "v".
/// Nothing for any other text.
std::optional<Version> parse_version(std::string_view text);

}  // namespace crosscheck::kcl
