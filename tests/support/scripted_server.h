#pragma once

#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "net/http_server.h"

namespace crosscheck::test {

/// An HTTP server on loopback that records its requests, for answers that no real server gives on demand.
class ScriptedServer {
 public:
  /// `script` is called for one request at a time.
  explicit ScriptedServer(net::HttpServer::Handler script)
      : server_({"127.0.0.1", 0}, [this, script = std::move(script)](const net::ServedRequest& request) {
          const std::lock_guard lock(mutex_);
          requests_.push_back(request);
          return script(request);
        }) {}

  std::string host() const { return "127.0.0.1:" + std::to_string(server_.port()); }
  std::string url() const { return "http://" + host(); }

  std::vector<net::ServedRequest> requests() const {
    const std::lock_guard lock(mutex_);
    return requests_;
  }

 private:
  mutable std::mutex mutex_;
  std::vector<net::ServedRequest> requests_;
  net::HttpServer server_;
};

}  // namespace crosscheck::test
