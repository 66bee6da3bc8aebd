#pragma once

#include <stdexcept>
#include <string>

namespace crosscheck::lsp {

/// What a request is answered with in place of a result.
class RpcError : public std::runtime_error {
 public:
  enum Code : int {
    kParseError = -32700,
    kInvalidRequest = -32600,
    kMethodNotFound = -32601,
    kInvalidParams = -32602,
    kInternalError = -32603,
    kNotInitialized = -32002,
    kCancelled = -32800,
    kContentModified = -32801,
  };

  RpcError(Code why, const std::string& message) : std::runtime_error(message), code(why) {}

  Code code;
};

}  // namespace crosscheck::lsp
