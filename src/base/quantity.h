#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>

namespace crosscheck {

/// A Kubernetes resource quantity (`500m`, `1Gi`, `1e3`), by value. As in Kubernetes, it is rounded
/// away from zero to a billionth; magnitudes above 10^28 are capped.
class Quantity {
 public:
  Quantity() = default;

  /// Accepts exactly what `resource.ParseQuantity` does.
  static std::optional<Quantity> parse(std::string_view text);
  static Quantity from_int(std::int64_t value);

  /// Rounded away from zero, and capped to the range of the result.
  std::int64_t value() const;
  std::int64_t milli_value() const;

  double to_double() const;
  int sign() const;

  /// The value if it is whole and fits.
  std::optional<std::int64_t> exact_int() const;

  Quantity operator+(Quantity other) const;
  Quantity operator-(Quantity other) const;
  friend auto operator<=>(const Quantity&, const Quantity&) = default;

  __extension__ using Nanos = __int128;

 private:
  explicit Quantity(Nanos nanos);

  Nanos nanos_ = 0;
};

}  // namespace crosscheck
