#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace crosscheck::cel {

/// The parts of a URL as Go's `net/url` has them.
struct Uri {
  std::string scheme;
  std::string user_info;
  /// With its port, and an IPv6 address in brackets.
  std::string host;
  std::string escaped_path;
  std::string query;
  std::string fragment;

  [[nodiscard]] std::string hostname() const;
  [[nodiscard]] std::string port() const;
  friend bool operator==(const Uri&, const Uri&) = default;
};

/// Whether Go's `url.ParseRequestURI` accepts it: an absolute URL or an absolute path.
bool is_request_uri(std::string_view text);

/// As Go's `url.Parse`, for text that `is_request_uri` accepts.
std::optional<Uri> parse_uri(std::string_view text);

}  // namespace crosscheck::cel
