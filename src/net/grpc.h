#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "net/http.h"
#include "net/socket.h"

namespace crosscheck::net {

inline constexpr std::size_t kMaxGrpcMessageBytes = std::size_t{128} << 20;

/// The status codes that callers act on; a reply may carry any other.
inline constexpr int kGrpcOk = 0;
inline constexpr int kGrpcUnimplemented = 12;

struct GrpcReply {
  int status = kGrpcOk;
  /// The server's words when `status` is not kGrpcOk.
  std::string message;
  /// The encoded response message.
  std::string body;
};

/// `UNIMPLEMENTED` for 12, and so on.
std::string_view grpc_status_name(int status);

struct GrpcOptions {
  /// `--offline`: every call throws NetworkError::Kind::kOffline.
  bool offline = false;
  /// For one call, connecting included.
  std::chrono::milliseconds timeout = std::chrono::seconds(60);
  /// How long to keep trying while nothing listens, for a server that is still starting.
  std::chrono::milliseconds wait_for_server{0};
  /// For a server that its address does not reach from here.
  std::function<Socket(Deadline)> connect = {};
};

/// Unary gRPC over cleartext HTTP/2. Safe to share between threads: concurrent calls get a connection each,
/// and connections are kept for later calls.
class GrpcChannel {
 public:
  /// `address` is `HOST:PORT`, or that after `dns:///`. Connects on the first call. Throws Error for a bad address.
  explicit GrpcChannel(std::string_view address, GrpcOptions options = {});
  GrpcChannel(const GrpcChannel&) = delete;
  GrpcChannel& operator=(const GrpcChannel&) = delete;
  ~GrpcChannel();

  /// Sends the encoded message `request` to `method` (`/package.Service/Method`) and returns the server's reply,
  /// whatever its status. Throws NetworkError when the server is absent, slow, dies, or does not speak gRPC.
  GrpcReply call(std::string_view method, std::string_view request);

 private:
  class Connection;

  std::string address_;
  GrpcOptions options_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
};

}  // namespace crosscheck::net
