#include "net/url.h"

#include <algorithm>

#include "base/encoding.h"
#include "base/text.h"

namespace crosscheck::net {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

bool is_host_name(std::string_view host) {
  if (host.starts_with('[')) {
    return host.size() > 2 && host.find_first_not_of("0123456789abcdef:.", 1) == host.size() - 1 && host.ends_with(']');
  }
  return !host.empty() && host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-._") == kNowhere;
}

bool read_authority(std::string_view authority, Url& url) {
  if (const std::size_t at = authority.rfind('@'); at != kNowhere) {
    url.user_info = authority.substr(0, at);
    authority.remove_prefix(at + 1);
  }
  if (const std::size_t colon = authority.rfind(':'); colon != kNowhere && !authority.ends_with(']')) {
    url.port = authority.substr(colon + 1);
    authority = authority.substr(0, colon);
    const auto port = parse_int(url.port);
    if (!port || *port < 0 || *port > 65535) return false;
  }
  url.host = to_lower_ascii(authority);
  return is_host_name(url.host);
}

}  // namespace

std::optional<Url> Url::parse(std::string_view text) {
  if (std::any_of(text.begin(), text.end(), [](unsigned char c) { return c <= ' ' || c == 0x7f; })) return std::nullopt;
  const std::size_t separator = text.find("://");
  if (separator == kNowhere || separator == 0) return std::nullopt;
  Url url;
  url.scheme = to_lower_ascii(text.substr(0, separator));
  if (url.scheme.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+") != kNowhere) return std::nullopt;
  text.remove_prefix(separator + 3);
  text = text.substr(0, text.find('#'));
  if (const std::size_t mark = text.find('?'); mark != kNowhere) {
    url.query = text.substr(mark + 1);
    text = text.substr(0, mark);
  }
  const std::size_t slash = text.find('/');
  if (slash != kNowhere) url.path = text.substr(slash);
  if (!read_authority(text.substr(0, slash), url)) return std::nullopt;
  return url;
}

std::string Url::authority() const { return port.empty() ? host : host + ":" + port; }

std::string Url::origin() const {
  const char* const default_port = scheme == "https" ? "443" : "80";
  return scheme + "://" + host + ":" + (port.empty() ? default_port : port);
}

std::string Url::text() const { return scheme + "://" + authority() + path + (query.empty() ? "" : "?") + query; }

std::optional<Url> Url::resolve(std::string_view reference) const {
  const std::string target(reference);
  const std::size_t special = target.find_first_of(":/?");
  if (special != kNowhere && target[special] == ':') return parse(target);
  if (target.starts_with("//")) return parse(scheme + ":" + target);
  const std::string root = scheme + "://" + authority();
  if (target.starts_with('/')) return parse(root + target);
  if (target.starts_with('?')) return parse(root + path + target);
  return parse(root + (path.empty() ? "/" : path.substr(0, path.rfind('/') + 1)) + target);
}

bool Url::is_loopback() const {
  const bool numeric = host.find_first_not_of("0123456789.") == kNowhere;
  return host == "localhost" || host == "[::1]" || (numeric && host.starts_with("127."));
}

void add_query(std::string& url, std::string_view name, std::string_view value) {
  if (value.empty()) return;
  url += has_substring(url, "?") ? '&' : '?';
  url += percent_encode(name) + "=" + percent_encode(value);
}

std::string query_value(std::string_view query, std::string_view name) {
  for (std::string_view parameter : split(query, '&')) {
    if (!parameter.starts_with(name) || parameter.substr(name.size(), 1) != "=") continue;
    parameter.remove_prefix(name.size() + 1);
    return percent_decode(parameter).value_or(std::string(parameter));
  }
  return {};
}

std::string printable_url(std::string_view text) {
  std::string url(text);
  if (const std::size_t scheme = url.find("://"); scheme != kNowhere) {
    const std::size_t start = scheme + 3;
    const std::size_t at = url.rfind('@', url.find('/', start));
    if (at != kNowhere && at >= start) url.erase(start, at + 1 - start);
  }
  return url.substr(0, url.find('?'));
}

}  // namespace crosscheck::net
