#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "kcl/output/text.h"
#include "kcl/stdlib/arguments.h"
#include "kcl/stdlib/support/ip_address.h"
#include "kcl/stdlib/tables.h"

namespace crosscheck::kcl::stdlib {
namespace {

std::optional<IpAddress> ip_argument(const Call& call) { return IpAddress::parse(text_argument(call, 0, "ip")); }

IpNetwork cidr_argument(const Call& call, std::size_t index = 0) {
  const std::string_view text = text_argument(call, index, "cidr");
  const std::optional<IpNetwork> network = IpNetwork::parse(text);
  if (!network)
    fail(fmt::format("invalid cidr \"{}\": it needs an address whose host part is zero, and a length", text));
  return *network;
}

bool lies_in(const IpAddress& ip, std::initializer_list<std::string_view> networks) {
  return std::any_of(networks.begin(), networks.end(),
                     [&](std::string_view network) { return IpNetwork::parse(network)->contains(ip); });
}

Value ip_lies_in(const Call& call, std::initializer_list<std::string_view> networks) {
  const std::optional<IpAddress> ip = ip_argument(call);
  return Value::boolean(ip && lies_in(*ip, networks));
}

/// IPv6 multicast with this scope, whatever its flags.
bool has_multicast_scope(const Call& call, unsigned scope) {
  const std::optional<IpAddress> ip = ip_argument(call);
  return ip && ip->v6 && (ip->bits >> 112U & 0xFF0FU) == (0xFF00U | scope);
}

Value is_link_local_multicast(Call& call) {
  return has_multicast_scope(call, 2) ? Value::boolean(true) : ip_lies_in(call, {"224.0.0.0/24"});
}

Value is_global_unicast(Call& call) {
  std::optional<IpAddress> ip = ip_argument(call);
  if (!ip) return Value::boolean(false);
  if (lies_in(*ip, {"64:ff9b::/96"})) ip = ip->low_v4();
  if (ip->v6) return Value::boolean(lies_in(*ip, {"2000::/3"}) && !lies_in(*ip, {"2001:db8::/32", "2001:2::/48"}));
  return Value::boolean(lies_in(*ip, {"192.0.0.9", "192.0.0.10"}) ||
                        !lies_in(*ip, {"0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16",
                                       "172.16.0.0/12", "192.0.0.0/24", "192.0.2.0/24", "192.168.0.0/16",
                                       "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "224.0.0.0/3"}));
}

Value ip_string(Call& call) {
  const std::optional<IpAddress> ip = ip_argument(call);
  return call.string(ip ? ip->text() : "");
}

/// The engine returns its complaint as the result.
Value ip_in_family(Call& call, bool v6) {
  const std::string_view text = text_argument(call, 0, "ip");
  const std::optional<IpAddress> ip = ip_argument(call);
  if (!ip) {
    return call.string(
        fmt::format("can not both parse {} to ipv6 and ipv4,err:invalid IPv{} address syntax", text, v6 ? 4 : 6));
  }
  if (v6 || !ip->v6) return call.string((v6 ? ip->mapped_to_v6() : *ip).text());
  return call.string(lies_in(*ip, {"::/96", "::ffff:0:0/96"}) ? ip->low_v4().text()
                                                              : fmt::format("can not parse {} ipv6 to ipv4!", text));
}

Value split_host_port(Call& call) {
  const std::string_view text = text_argument(call, 0, "ip_end_point");
  const auto refuse = [&](std::string_view why) { fail(fmt::format("ip_end_point \"{}\" {}", text, why)); };
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) refuse("missing port");
  std::string_view host = text.substr(0, colon);
  const std::size_t close = text.find(']');
  const bool bracketed = host.starts_with('[');
  if (bracketed && close == std::string_view::npos) refuse("missing ']'");
  if (bracketed && (close > colon || text[close + 1] != ':')) refuse("missing port");
  if (bracketed ? close + 1 < colon : has_substring(host, ":")) refuse("too many colons");
  if (has_substring(text.substr(1), "[")) refuse("unexpected '['");
  if (has_substring(text.substr(bracketed ? colon : 0), "]")) refuse("unexpected ']'");
  if (bracketed) host = host.substr(1, close - 1);
  ListBuilder parts(call);
  parts.add_borrowed(host);
  parts.add_borrowed(text.substr(colon + 1));
  return parts.value();
}

Value join_host_port(Call& call) {
  const Value host = for_output(call, required(call, 0, "host"));
  const std::string name = has_substring(host.string_or_empty(), ":") ? "[" + to_text(host) + "]" : to_text(host);
  return call.string(name + ":" + to_text(for_output(call, required(call, 1, "port"))));
}

/// Asks no name server: this is the engine's answer when the lookup fails.
Value fqdn(Call& call) {
  const std::string_view name = call.arg(0, "name").value_or(Value()).string_or_empty();
  if (!name.empty()) return call.string(name);
  std::array<char, 256> host{};
  const bool known = call.runtime.settings().sandbox.trusted && gethostname(host.data(), host.size() - 1) == 0;
  return call.string(known ? host.data() : "localhost");
}

Value parse_cidr(Call& call) {
  Dict* dict = Dict::make(call.heap);
  if (const std::optional<IpNetwork> network = IpNetwork::parse(text_argument(call, 0, "cidr"))) {
    dict->set(call.heap, "ip", call.string(network->first.text()));
    dict->set(call.heap, "mask", Value::integer(network->length).at(call.origin));
  }
  return Value::dict(dict);
}

Value is_ip_in_cidr(Call& call) {
  const std::optional<IpAddress> ip = ip_argument(call);
  if (!ip) fail("is_IP_in_CIDR() invalid ip: invalid IP address syntax");
  const IpNetwork network = cidr_argument(call, 1);
  return Value::boolean(network.contains(network.first.v6 ? ip->mapped_to_v6() : *ip));
}

int checked_additional_bits(const IpNetwork& network, std::int64_t bits) {
  if (bits < 0) fail("invalid additional_bits: cannot be negative");
  if (bits > network.host_bits()) {
    fail(fmt::format("invalid additional_bits: a /{} network cannot be extended by {} bits", network.length, bits));
  }
  return static_cast<int>(bits);
}

Value subnet_value(const Call& call, IpNetwork network, int bits, IpBits number) {
  if (number > low_bits(bits)) fail(fmt::format("there is no room for that subnet of {} additional bits", bits));
  network.length += bits;
  if (number != 0) network.first.bits += number << static_cast<unsigned>(network.host_bits());
  return call.string(fmt::format("{}/{}", network.first.text(), network.length));
}

Value cidr_subnet(Call& call) {
  const IpNetwork network = cidr_argument(call);
  const int bits = checked_additional_bits(network, int_argument(call, 1, "additional_bits"));
  const std::int64_t number = int_argument(call, 2, "net_num");
  if (number < 0) fail("CIDR_subnet() invalid net_num: cannot be negative");
  return subnet_value(call, network, bits, static_cast<IpBits>(number));
}

/// Each subnet takes the lowest free place that is aligned for it.
Value cidr_subnets(Call& call) {
  constexpr int kFinest = 63;
  const IpNetwork network = cidr_argument(call);
  std::vector<std::pair<IpBits, IpBits>> taken;  // first and last of the finest subnets, in order
  ListBuilder subnets(call);
  for (const Slot& slot : list_argument(call, 1, "additional_bits")) {
    if (!slot.value.is_int()) fail("CIDR_subnets() invalid additional_bits: each must be an int");
    const int bits = checked_additional_bits(network, slot.value.as_int());
    if (bits > kFinest) fail("CIDR_subnets() invalid additional_bits: cannot extend more than 63 bits");
    const IpBits inside = low_bits(kFinest - bits);
    IpBits start = 0;
    for (const auto& [first, last] : taken) {
      if (first <= start + inside && last >= start) start = (last | inside) + 1;
    }
    call.runtime.spend(taken.size());
    subnets.add(subnet_value(call, network, bits, start / (inside + 1)));
    const std::pair range(start, start + inside);
    taken.insert(std::lower_bound(taken.begin(), taken.end(), range), range);
  }
  return subnets.value();
}

/// A negative number counts back from the end.
Value cidr_host(Call& call) {
  IpNetwork network = cidr_argument(call);
  const std::int64_t number = int_argument(call, 1, "host_num");
  const IpBits hosts = low_bits(network.host_bits());
  if (static_cast<IpBits>(number < 0 ? -(number + 1) : number) > hosts) {
    fail(fmt::format("CIDR_host() prefix of {} does not accommodate a host numbered {}", network.length, number));
  }
  network.first.bits += static_cast<IpBits>(number) & hosts;
  return call.string(network.first.text());
}

Value cidr_netmask(Call& call) {
  const IpNetwork network = cidr_argument(call);
  if (network.first.v6) fail("CIDR_netmask() IPv6 addresses cannot have a netmask");
  return call.string(IpAddress{~low_bits(network.host_bits())}.low_v4().text());
}

constexpr std::string_view kIpTextType = "(ip: str) -> str";
constexpr std::string_view kIpTestType = "(ip: str) -> bool";

constexpr auto kNetModule = std::to_array<LibraryEntry>({
    {{"split_host_port", split_host_port}, "(ip_end_point: str) -> [str]"},
    {{"join_host_port", join_host_port}, "(host: str, port: int | str) -> str"},
    {{"fqdn", fqdn}, "(name?: str) -> str"},
    {{"parse_IP", ip_string}, kIpTextType},
    {{"IP_string", ip_string}, kIpTextType},
    {{"to_IP4", [](Call& c) { return ip_in_family(c, false); }}, kIpTextType},
    {{"to_IP6", [](Call& c) { return ip_in_family(c, true); }}, kIpTextType},
    {{"is_IP", [](Call& c) { return Value::boolean(ip_argument(c).has_value()); }}, kIpTestType},
    {{"is_IPv4", [](Call& c) { return ip_lies_in(c, {"0.0.0.0/0"}); }}, kIpTestType},
    {{"is_IPv6", [](Call& c) { return ip_lies_in(c, {"::/0"}); }}, kIpTestType, &Switches::library_of_0_12_5},
    {{"is_loopback_IP",
      [](Call& c) {
        return ip_lies_in(c, {"127.0.0.0/8", "::1"});
      }},
     kIpTestType},
    {{"is_multicast_IP",
      [](Call& c) {
        return ip_lies_in(c, {"224.0.0.0/4", "ff00::/8"});
      }},
     kIpTestType},
    {{"is_interface_local_multicast_IP", [](Call& c) { return Value::boolean(has_multicast_scope(c, 1)); }},
     kIpTestType},
    {{"is_link_local_multicast_IP", is_link_local_multicast}, kIpTestType},
    {{"is_link_local_unicast_IP",
      [](Call& c) {
        return ip_lies_in(c, {"169.254.0.0/16", "fe80::/10"});
      }},
     kIpTestType},
    {{"is_global_unicast_IP", is_global_unicast}, kIpTestType},
    {{"is_unspecified_IP",
      [](Call& c) {
        return ip_lies_in(c, {"0.0.0.0", "::"});
      }},
     kIpTestType},
    {{"parse_CIDR", parse_cidr}, "(cidr: str) -> {str:any}"},
    {{"is_IP_in_CIDR", is_ip_in_cidr}, "(ip: str, cidr: str) -> bool"},
    {{"CIDR_subnet", cidr_subnet}, "(cidr: str, additional_bits: int, net_num: int) -> str"},
    {{"CIDR_subnets", cidr_subnets}, "(cidr: str, additional_bits: [int]) -> [str]"},
    {{"CIDR_host", cidr_host}, "(cidr: str, host_num: int) -> str"},
    {{"CIDR_netmask", cidr_netmask}, "(cidr: str) -> str"},
});

}  // namespace

Table net_module() { return kNetModule; }

}  // namespace crosscheck::kcl::stdlib
