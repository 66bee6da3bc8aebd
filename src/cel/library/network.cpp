#include <fmt/core.h>

#include <map>

#include "base/encoding.h"
#include "base/text.h"
#include "cel/formats/ip.h"
#include "cel/formats/uri.h"
#include "cel/library/library.h"

namespace crosscheck::cel {
namespace {

constexpr std::string_view kIpTypeName = "net.IP";
constexpr std::string_view kCidrTypeName = "net.CIDR";
constexpr std::string_view kUrlTypeName = "kubernetes.URL";
using IpValue = Wrapped<IpAddress, kIpTypeName>;
using CidrValue = Wrapped<IpPrefix, kCidrTypeName>;
using UrlValue = Wrapped<Uri, kUrlTypeName>;

Value to_ip(const Value& value, Dialect dialect) {
  if (!value.is(Kind::kString)) return value;
  const std::optional<IpAddress> address = parse_ip(value.text());
  if (!address)
    return Value::error(fmt::format("IP Address \"{}\" parse error during conversion from string", value.text()));
  // The language definition refuses only the dotted spelling of a mapped address; Kubernetes refuses both.
  if (address->unmapped() != *address && (dialect == Dialect::kKubernetes || has_substring(value.text(), "."))) {
    return Value::error(fmt::format("IPv4-mapped IPv6 address \"{}\" is not allowed", value.text()));
  }
  return IpValue::wrap(address->unmapped());
}

Value to_cidr(const Value& value) {
  if (!value.is(Kind::kString)) return value;
  const std::optional<IpPrefix> prefix = parse_cidr(value.text());
  if (!prefix || prefix->address.unmapped() != prefix->address) {
    return Value::error(fmt::format("network address \"{}\" parse error during conversion from string", value.text()));
  }
  return CidrValue::wrap(*prefix);
}

bool covers(const IpPrefix& prefix, const IpAddress& address) {
  return prefix.address.masked(prefix.bits) == address.masked(prefix.bits);
}

bool in_network(const Value& ip, std::string_view v4, std::string_view v6) {
  const IpAddress& address = IpValue::of(ip);
  return covers(parse_cidr(address.v6 ? v6 : v4).value(), address);
}

bool is_unspecified(const Value& ip) { return in_network(ip, "0.0.0.0/32", "::/128"); }
bool is_loopback(const Value& ip) { return in_network(ip, "127.0.0.0/8", "::1/128"); }
bool is_link_local(const Value& ip) { return in_network(ip, "169.254.0.0/16", "fe80::/10"); }

void add_addresses(Library& library) {
  library.add(
      "ip(string) net.IP", [](const Call& call) { return to_ip(call[0], call.dialect); }, scans_first);
  library.add(
      "isIP(string) bool", [](const Call& call) { return Value::boolean(!to_ip(call[0], call.dialect).is_error()); },
      scans_first);
  library.add(
      "ip.isCanonical(string) bool",
      [](const Call& call) {
        const Value ip = to_ip(call[0], call.dialect);
        return ip.is_error() ? ip : Value::boolean(IpValue::of(ip).text() == call[0].text());
      },
      scans_first_twice);
  library.add("string(net.IP) string", [](const Call& call) { return Value::string(IpValue::of(call[0]).text()); });
  library.add("net.IP::family() int", [](const Call& call) { return Value::integer(IpValue::of(call[0]).v6 ? 6 : 4); });
  library.add("net.IP::isUnspecified() bool", [](const Call& call) { return Value::boolean(is_unspecified(call[0])); });
  library.add("net.IP::isLoopback() bool", [](const Call& call) { return Value::boolean(is_loopback(call[0])); });
  library.add("net.IP::isLinkLocalUnicast() bool",
              [](const Call& call) { return Value::boolean(is_link_local(call[0])); });
  library.add("net.IP::isLinkLocalMulticast() bool", [](const Call& call) {
    const IpAddress& address = IpValue::of(call[0]);
    return Value::boolean(in_network(call[0], "224.0.0.0/24", "ff00::/8") &&
                          (!address.v6 || address.bytes[1] % 16 == 2));
  });
  library.add("net.IP::isGlobalUnicast() bool", [](const Call& call) {
    return Value::boolean(!is_unspecified(call[0]) && !is_loopback(call[0]) && !is_link_local(call[0]) &&
                          !in_network(call[0], "224.0.0.0/4", "ff00::/8") &&
                          IpValue::of(call[0]) != parse_ip("255.255.255.255"));
  });
}

void add_prefixes(Library& library) {
  const CostFunction cost = [](const Call& call, const Value& /*result*/) {
    return 1 + scan_cost(call[1].text().size());
  };
  library.add(
      "cidr(string) net.CIDR", [](const Call& call) { return to_cidr(call[0]); }, scans_first);
  library.add(
      "isCIDR(string) bool", [](const Call& call) { return Value::boolean(!to_cidr(call[0]).is_error()); },
      scans_first);
  library.add("string(net.CIDR) string", [](const Call& call) {
    return Value::string(fmt::format("{}/{}", CidrValue::of(call[0]).address.text(), CidrValue::of(call[0]).bits));
  });
  library.add_each(
      {"string", "net.IP"}, "net.CIDR::containsIP($) bool",
      [](const Call& call) {
        const Value ip = to_ip(call[1], call.dialect);
        return ip.is_error() ? ip : Value::boolean(covers(CidrValue::of(call[0]), IpValue::of(ip)));
      },
      cost);
  library.add_each(
      {"string", "net.CIDR"}, "net.CIDR::containsCIDR($) bool",
      [](const Call& call) {
        const IpPrefix& outer = CidrValue::of(call[0]);
        const Value inner = to_cidr(call[1]);
        return inner.is_error() ? inner
                                : Value::boolean(outer.bits <= CidrValue::of(inner).bits &&
                                                 covers(outer, CidrValue::of(inner).address));
      },
      cost);
  library.add("net.CIDR::ip() net.IP", [](const Call& call) { return IpValue::wrap(CidrValue::of(call[0]).address); });
  library.add("net.CIDR::prefixLength() int",
              [](const Call& call) { return Value::integer(CidrValue::of(call[0]).bits); });
  library.add("net.CIDR::masked() net.CIDR", [](const Call& call) {
    const IpPrefix& prefix = CidrValue::of(call[0]);
    return CidrValue::wrap({prefix.address.masked(prefix.bits), prefix.bits});
  });
}

Value query_of(const Call& call) {
  std::map<std::string, std::vector<Value>> parameters;
  for (const std::string_view pair : split(UrlValue::of(call[0]).query, '&')) {
    const std::string spaced = replace_all(pair, "+", " ");
    const size_t equals = spaced.find('=');
    const std::optional<std::string> key = percent_decode(spaced.substr(0, equals));
    const std::optional<std::string> value =
        percent_decode(equals == std::string::npos ? "" : spaced.substr(equals + 1));
    if (!pair.empty() && !has_substring(pair, ";") && key && value) parameters[*key].push_back(Value::string(*value));
  }
  Value::Entries entries;
  for (auto& [key, values] : parameters) entries.emplace_back(Value::string(key), Value::list(std::move(values)));
  return Value::map(entries);
}

void add_urls(Library& library) {
  library.add(
      "url(string) kubernetes.URL",
      [](const Call& call) {
        std::optional<Uri> uri = parse_uri(call[0].text());
        return uri ? UrlValue::wrap(std::move(*uri)) : Value::error("URL parse error during conversion from string");
      },
      scans_first);
  library.add("isURL(string) bool", [](const Call& call) { return Value::boolean(is_request_uri(call[0].text())); });
  library.add("kubernetes.URL::getScheme() string",
              [](const Call& call) { return Value::string(UrlValue::of(call[0]).scheme); });
  library.add("kubernetes.URL::getHost() string",
              [](const Call& call) { return Value::string(UrlValue::of(call[0]).host); });
  library.add("kubernetes.URL::getHostname() string",
              [](const Call& call) { return Value::string(UrlValue::of(call[0]).hostname()); });
  library.add("kubernetes.URL::getPort() string",
              [](const Call& call) { return Value::string(UrlValue::of(call[0]).port()); });
  library.add("kubernetes.URL::getEscapedPath() string",
              [](const Call& call) { return Value::string(UrlValue::of(call[0]).escaped_path); });
  library.add("kubernetes.URL::getQuery() map(string,list(string))", query_of);
}

}  // namespace

void add_network(Library& library) {
  add_addresses(library);
  add_prefixes(library);
  add_urls(library);
}

}  // namespace crosscheck::cel
