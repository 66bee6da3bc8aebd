#include "kcl/stdlib/support/ip_address.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <array>

#include "base/text.h"

namespace crosscheck::kcl::stdlib {

IpBits low_bits(int count) { return count >= 128 ? ~IpBits{0} : (IpBits{1} << static_cast<unsigned>(count)) - 1; }

std::optional<IpAddress> IpAddress::parse(std::string_view text) {
  IpAddress ip{0, has_substring(text, ":")};
  std::array<unsigned char, 16> bytes{};
  if (text.find('\0') != std::string_view::npos ||
      inet_pton(ip.v6 ? AF_INET6 : AF_INET, std::string(text).c_str(), bytes.data()) != 1) {
    return std::nullopt;
  }
  for (std::size_t i = 0; i < (ip.v6 ? 16U : 4U); ++i) ip.bits = ip.bits << 8U | bytes.at(i);
  return ip;
}

std::string IpAddress::text() const {
  const auto low = static_cast<std::uint32_t>(bits);
  if (!v6) return fmt::format("{}.{}.{}.{}", low >> 24U, low >> 16U & 0xFFU, low >> 8U & 0xFFU, low & 0xFFU);
  // The C library would write these with an IPv4 tail.
  if (bits == low && low > 0xFFFF) return fmt::format("::{:x}:{:x}", low >> 16U, low & 0xFFFFU);
  std::array<unsigned char, 16> bytes{};
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes.at(i) = static_cast<unsigned char>(bits >> (120 - 8 * i));
  std::array<char, INET6_ADDRSTRLEN> buffer{};
  return inet_ntop(AF_INET6, bytes.data(), buffer.data(), buffer.size());
}

std::optional<IpNetwork> IpNetwork::parse(std::string_view text) {
  const std::size_t slash = text.rfind('/');
  const std::optional<IpAddress> ip = IpAddress::parse(text.substr(0, slash));
  if (!ip) return std::nullopt;
  const int size = ip->v6 ? 128 : 32;
  const std::string_view digits = text.substr(slash + (text.substr(slash + 1).starts_with('+') ? 2 : 1));
  const std::int64_t length = slash == std::string_view::npos ? size : parse_int(digits).value_or(-1);
  if (length < 0 || length > size) return std::nullopt;
  const IpNetwork network{*ip, static_cast<int>(length)};
  return network.contains(*ip) ? std::optional(network) : std::nullopt;
}

}  // namespace crosscheck::kcl::stdlib
