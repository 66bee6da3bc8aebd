#pragma once

#include <string>
#include <string_view>

#include "compose/protocol.h"

/// RunFunction's messages as protobuf.
namespace crosscheck::compose {

std::string encode_request(const Request& request);

/// Skips fields that it does not know. Throws `Error` if the message is malformed or nested too deeply.
Response decode_response(std::string_view bytes);

}  // namespace crosscheck::compose
