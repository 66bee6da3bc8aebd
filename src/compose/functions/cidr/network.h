#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace crosscheck::compose {

/// An IPv4 or IPv6 network, with the arithmetic of Terraform's `cidr` functions. What does not fit throws `Error`,
/// and what Go gives no sound answer to throws `Unchecked`.
class Network {
 public:
  /// The bits of the host are cleared.
  static Network parse(std::string_view text);

  std::string netmask() const;
  /// A negative number counts from the end.
  std::string host(std::int64_t number) const;
  std::string subnet(std::int64_t new_bits, std::int64_t number) const;
  /// One after the other, each aligned to its size.
  std::vector<std::string> subnets(const std::vector<std::int64_t>& new_bits) const;

 private:
  __extension__ using Address = unsigned __int128;

  int width() const { return is_v6_ ? 128 : 32; }
  Address host_bits(int length) const;
  int extended_by(std::int64_t new_bits) const;
  std::string text_of(Address address) const;

  Address address_ = 0;
  int length_ = 0;
  bool is_v6_ = false;
};

}  // namespace crosscheck::compose
