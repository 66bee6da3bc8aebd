#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace crosscheck::net {

/// An absolute URL, split. Nothing is decoded; the scheme and host are in lower case.
struct Url {
  std::string scheme;
  /// `user:password`, without the `@`.
  std::string user_info;
  /// An IPv6 address keeps its brackets.
  std::string host;
  std::string port;
  std::string path;
  /// Without the `?`.
  std::string query;

  /// Returns nothing for text that is not `scheme://host...`, or that holds spaces or control characters.
  static std::optional<Url> parse(std::string_view text);

  /// `host` or `host:port`.
  std::string authority() const;
  /// Scheme, host and effective port: two URLs may share credentials only if this is equal.
  std::string origin() const;
  /// The URL without its user information.
  std::string text() const;
  /// The URL that a `Location` or `Link` header means when this one answered with it.
  std::optional<Url> resolve(std::string_view reference) const;
  bool is_loopback() const;
};

/// Appends `?name=value` or `&name=value`, escaped. An empty value appends nothing.
void add_query(std::string& url, std::string_view name, std::string_view value);
/// The decoded value of the first parameter called `name`, or an empty string.
std::string query_value(std::string_view query, std::string_view name);

/// `text` without user information or query, either of which may hold a secret. For messages.
std::string printable_url(std::string_view text);

}  // namespace crosscheck::net
