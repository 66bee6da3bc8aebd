#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/once_cache.h"
#include "compose/protocol.h"
#include "compose/render.h"

namespace crosscheck::compose {

class FunctionServer;

/// Functions that run as gRPC servers. Programs start on first use and stop with this object.
/// A call throws `Unchecked` if the server is absent, slow or dies. Safe to share between threads.
class RemoteFunctions {
 public:
  /// Throws `Error` for a malformed `--function`.
  explicit RemoteFunctions(const RendererOptions& options);
  RemoteFunctions(const RemoteFunctions&) = delete;
  RemoteFunctions& operator=(const RemoteFunctions&) = delete;
  ~RemoteFunctions();

  /// The function that a `--function` flag names, or null.
  Function from_flag(const std::string& name);

  /// By `--function NAME=image`.
  bool is_image_asked_for(const std::string& name) const;

  /// The server that a Function's Development annotations name, or null. These never start a program.
  Function from_annotations(const doc::Value& function);

  /// The Function's own package in a sandbox, or null without consent.
  Function from_image(const doc::Value& function);

 private:
  Function connect(const std::string& name, const std::string& target, bool is_program);

  const RendererOptions& options_;
  std::map<std::string, std::string> flags_;
  OnceCache<std::shared_ptr<FunctionServer>> servers_;
  OnceCache<Function> images_;
};

}  // namespace crosscheck::compose
