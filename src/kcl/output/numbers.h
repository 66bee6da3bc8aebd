#pragma once

// Floats as the official engine prints and reads them.

#include <optional>
#include <string>
#include <string_view>

namespace crosscheck::kcl {

/// The fewest digits that read back as the number. It is 0.DIGITS times ten to the power `point`.
struct ShortestDecimal {
  /// `number` must be finite.
  explicit ShortestDecimal(double number);

  /// With no exponent, and `.0` after a whole number.
  std::string positional() const;
  /// `1.5` for 1.5e300, whose exponent is `point - 1`.
  std::string mantissa() const;

  bool negative = false;
  std::string digits;
  int point = 0;
};

/// A finite float in YAML and JSON: `1.0`, `0.00001`, `1e-7`, `1e16` (or `1e+16`).
std::string data_float(double number, bool exponent_sign = false);

/// What a float becomes on passing through the engine's JSON reader, which can be wrong in the last place.
/// Every float in YAML output has passed through it.
double reread_float(double number);

/// Rust's `str::parse::<f64>`: an optional sign, then a decimal number, `inf`, `infinity` or `nan`.
std::optional<double> parse_rust_float(std::string_view text);

}  // namespace crosscheck::kcl
