#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace crosscheck::kcl::stdlib {

__extension__ using IpBits = unsigned __int128;

/// A mask of the lowest `count` bits, from 0 to 128.
IpBits low_bits(int count);

struct IpAddress {
  IpBits bits = 0;
  bool v6 = false;

  static std::optional<IpAddress> parse(std::string_view text);
  /// As RFC 5952 recommends.
  std::string text() const;
  IpAddress low_v4() const { return {bits & low_bits(32), false}; }
  /// `::ffff:a.b.c.d`; an IPv6 address is unchanged.
  IpAddress mapped_to_v6() const { return v6 ? *this : IpAddress{bits | IpBits{0xFFFF} << 32U, true}; }
};

struct IpNetwork {
  IpAddress first;
  int length = 0;

  /// A bare address is a network of one. Nothing when the host part is not zero.
  static std::optional<IpNetwork> parse(std::string_view text);
  int host_bits() const { return (first.v6 ? 128 : 32) - length; }
  bool contains(const IpAddress& ip) const {
    return ip.v6 == first.v6 && (ip.bits & ~low_bits(host_bits())) == first.bits;
  }
};

}  // namespace crosscheck::kcl::stdlib
