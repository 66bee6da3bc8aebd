#pragma once

#include "compose/protocol.h"
#include "net/grpc.h"

namespace crosscheck::compose {

/// Throws `net::NetworkError` if the server gives no answer, and another `Error` if it answers with a failure.
Response call_remote(net::GrpcChannel& server, const Request& request);

}  // namespace crosscheck::compose
