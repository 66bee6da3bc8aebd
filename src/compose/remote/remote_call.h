#pragma once

#include "compose/protocol.h"
#include "net/grpc.h"

namespace crosscheck::compose {

/// A function answered with a gRPC status, and no response.
class FailedCall : public Error {
 public:
  explicit FailedCall(const net::GrpcReply& reply);

  std::string details;
};

/// Throws `net::NetworkError` if the server gives no answer, and another `Error` if it answers with a failure.
Response call_remote(net::GrpcChannel& server, const Request& request);

}  // namespace crosscheck::compose
