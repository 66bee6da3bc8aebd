#pragma once

#include <memory>
#include <optional>
#include <shared_mutex>

#include "compose/protocol.h"
#include "compose/remote/function_images.h"
#include "compose/render.h"
#include "net/grpc.h"

namespace crosscheck::compose {

/// A function's image, started on first use and again after a crash. Safe to share between threads.
class SandboxedFunction {
 public:
  /// What every later call of one revision would meet too. The next one tries again.
  using Obstacle = std::optional<Unchecked>;

  explicit SandboxedFunction(ImageName name) : name_(std::move(name)) {}

  /// Throws `Unchecked` if it cannot be had or run, or gives no answer.
  Response call(const Request& request, const RendererOptions& options, Obstacle& obstacle);

 private:
  struct Server {
    Server(const net::Confined& program, std::chrono::milliseconds timeout);

    net::Sandbox sandbox;
    net::GrpcChannel channel;
  };

  void start(const RendererOptions& options, Obstacle& obstacle);
  Response call_alone(const Request& request, const RendererOptions& options, Obstacle& obstacle);

  ImageName name_;
  std::shared_mutex mutex_;
  std::unique_ptr<Server> server_;
};

}  // namespace crosscheck::compose
