#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "net/http.h"
#include "net/socket.h"

namespace crosscheck::net {

inline constexpr std::size_t kMaxServedRequestBytes = std::size_t{1} << 20;

struct ServedRequest {
  std::string method;
  std::string path;
  /// Without the `?`.
  std::string query;
  /// Names are in lower case.
  std::vector<Header> headers;
  std::string body;

  std::string_view header(std::string_view name) const;
};

/// Enough of an HTTP server for a metrics endpoint: no TLS, and one request to a connection.
class HttpServer {
 public:
  /// Called on several threads. An exception becomes status 500.
  using Handler = std::function<HttpResponse(const ServedRequest&)>;

  /// Serves until it is destroyed. Throws NetworkError if the address is taken.
  HttpServer(const HostPort& address, Handler handler);

  std::uint16_t port() const { return listener_.local_port(); }

 private:
  void serve(const Socket& client) const;

  Socket listener_;
  Handler handler_;
  std::vector<std::jthread> workers_;
};

}  // namespace crosscheck::net
