#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace crosscheck::cel {

struct IpAddress {
  /// An IPv4 address fills the first four.
  std::array<uint8_t, 16> bytes{};
  bool v6 = false;

  [[nodiscard]] int bit_count() const { return v6 ? 128 : 32; }
  /// The IPv4 address inside `::ffff:a.b.c.d`; any other address as it is.
  [[nodiscard]] IpAddress unmapped() const;
  /// With all but the first `bits` bits cleared.
  [[nodiscard]] IpAddress masked(int bits) const;
  /// The canonical form of RFC 5952.
  [[nodiscard]] std::string text() const;
  friend bool operator==(const IpAddress&, const IpAddress&) = default;
};

struct IpPrefix {
  IpAddress address;
  int bits = 0;
  friend bool operator==(const IpPrefix&, const IpPrefix&) = default;
};

/// As Go's `netip`, without zones. `leading_zeros` allows `010.0.0.1`, as older Kubernetes fields do.
std::optional<IpAddress> parse_ip(std::string_view text, bool leading_zeros = false);
std::optional<IpPrefix> parse_cidr(std::string_view text, bool leading_zeros = false);

}  // namespace crosscheck::cel
