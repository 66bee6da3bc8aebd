#include "compose/functions/cidr/network.h"

#include <fmt/core.h>

#include "base/text.h"
#include "cel/formats/ip.h"
#include "compose/protocol.h"

namespace crosscheck::compose {

Network Network::parse(std::string_view text) {
  const std::size_t slash = text.find('/');
  const std::string_view digits = slash == std::string_view::npos ? "" : text.substr(slash + 1);
  const std::optional<cel::IpAddress> ip = cel::parse_ip(text.substr(0, slash));
  const std::optional<std::int64_t> length = parse_int(digits);
  if (!ip || !length || digits.find_first_not_of("0123456789") != std::string_view::npos || *length > ip->bit_count())
    throw Error(fmt::format("`{}` is not a CIDR prefix", text));
  Network network;
  network.is_v6_ = ip->v6;
  network.length_ = static_cast<int>(*length);
  for (int i = 0; i < ip->bit_count() / 8; ++i)
    network.address_ = network.address_ << 8U | ip->bytes.at(static_cast<std::size_t>(i));
  network.address_ &= ~network.host_bits(network.length_);
  // Go takes some of these addresses for IPv4 ones, in the middle of a calculation too.
  if (network.is_v6_ && network.address_ >> 64U == 0)
    throw Unchecked(fmt::format("`{}` starts in ::/64, where IPv4 addresses are embedded", text));
  return network;
}

Network::Address Network::host_bits(int length) const {
  return length == width() ? 0 : ~Address{0} >> static_cast<unsigned>(128 - width() + length);
}

int Network::extended_by(std::int64_t new_bits) const {
  if (new_bits > width() - length_)
    throw Error(fmt::format("a /{} cannot be extended by {} bits: an address has {}", length_, new_bits, width()));
  return length_ + static_cast<int>(new_bits);
}

std::string Network::text_of(Address address) const {
  cel::IpAddress ip{.v6 = is_v6_};
  for (auto i = static_cast<std::size_t>(width() / 8); i-- > 0; address >>= 8U)
    ip.bytes.at(i) = static_cast<std::uint8_t>(address);
  return ip.text();
}

std::string Network::netmask() const { return text_of(~host_bits(length_)); }

std::string Network::host(std::int64_t number) const {
  const Address last = host_bits(length_);
  const auto distance = static_cast<Address>(number < 0 ? -(number + 1) : number);
  if (distance > last) throw Error(fmt::format("a /{} has no host number {}", length_, number));
  return text_of(address_ | (number < 0 ? last - distance : distance));
}

std::string Network::subnet(std::int64_t new_bits, std::int64_t number) const {
  if (new_bits < 0 || number < 0)
    throw Unchecked("a subnet with a negative number or `newBits` is not calculated here");
  const int length = extended_by(new_bits);
  if (new_bits < 63 && number >= std::int64_t{1} << new_bits)
    throw Error(fmt::format("a /{} has no /{} number {}: they count from 0", length_, length, number));
  return fmt::format("{}/{}", text_of(address_ | static_cast<Address>(number) * (host_bits(length) + 1)), length);
}

std::vector<std::string> Network::subnets(const std::vector<std::int64_t>& new_bits) const {
  std::vector<std::string> all;
  // The last address that is taken.
  Address last = (address_ - 1) & host_bits(0);
  for (const std::int64_t bits : new_bits) {
    if (bits < 1 || bits > 32) throw Error(fmt::format("a prefix is extended by 1 to 32 bits, not by {}", bits));
    const int length = extended_by(bits);
    const Address next = ((last | host_bits(length)) + 1) & host_bits(0);
    // The function takes the address zero for a sign that it has run past the end.
    if (next == 0 || (next & ~host_bits(length_)) != address_) {
      throw Error(fmt::format("{}/{} has no room for a /{}{}", text_of(address_), length_, length,
                              all.empty() ? "" : " after " + all.back()));
    }
    all.push_back(fmt::format("{}/{}", text_of(next), length));
    last = next | host_bits(length);
  }
  return all;
}

}  // namespace crosscheck::compose
