#include "compose/remote/sandboxed_function.h"

#include <fmt/core.h>

#include <mutex>

#include "compose/remote/remote_call.h"

namespace crosscheck::compose {
namespace {

/// Where Crossplane calls every function.
constexpr std::uint16_t kFunctionPort = 9443;

}  // namespace

SandboxedFunction::Server::Server(const net::Confined& program, std::chrono::milliseconds timeout)
    : sandbox(program),
      channel(fmt::format("localhost:{}", kFunctionPort),
              {.timeout = timeout,
               .connect = [this](net::Deadline deadline) { return sandbox.connect(kFunctionPort, deadline); }}) {}

void SandboxedFunction::start(const RendererOptions& options, Obstacle& obstacle) {
  std::string what = "cannot be had";
  try {
    const net::Confined program = fetch_function_image(name_, options.offline, options.on_notice);
    what = "cannot be started";
    server_ = std::make_unique<Server>(program, options.timeout);
    server_->sandbox.connect(kFunctionPort, std::chrono::steady_clock::now() + options.timeout);
  } catch (const Error& error) {
    const std::string ending = server_ && error.fix.empty() ? server_->sandbox.ending() : "";
    server_.reset();
    obstacle.emplace(fmt::format("the function {} {}: {}", name_.package, what, ending.empty() ? error.what() : ending),
                     Origin(), error.fix.empty() ? "mend that, or run it yourself and pass --function" : error.fix);
  }
}

Response SandboxedFunction::call(const Request& request, const RendererOptions& options, Obstacle& obstacle) {
  try {
    const std::shared_lock lock(mutex_);
    if (server_ && !obstacle) return call_remote(server_->channel, request);
  } catch (const net::NetworkError&) {
    // Another render may have crashed it, so this one gets a server to itself.
    const std::lock_guard lock(mutex_);
    server_.reset();
    return call_alone(request, options, obstacle);
  }
  const std::lock_guard lock(mutex_);
  return call_alone(request, options, obstacle);
}

Response SandboxedFunction::call_alone(const Request& request, const RendererOptions& options, Obstacle& obstacle) {
  if (!server_ && !obstacle) start(options, obstacle);
  if (obstacle) throw Unchecked(*obstacle);
  try {
    return call_remote(server_->channel, request);
  } catch (const net::NetworkError& error) {
    const std::string ending = server_->sandbox.ending();
    server_.reset();
    Unchecked silence(
        fmt::format("the function {} gave no answer: {}", name_.package, ending.empty() ? error.what() : ending), {},
        "mend the function");
    // Each render would wait as long again.
    if (error.kind() == net::NetworkError::Kind::kTimeout) obstacle = silence;
    throw Unchecked(std::move(silence));
  }
}

}  // namespace crosscheck::compose
