#include "compose/remote/sandboxed_function.h"

#include <fmt/core.h>

#include "base/text.h"
#include "compose/remote/remote_call.h"
#include "net/grpc.h"

namespace crosscheck::compose {
namespace {

/// Where Crossplane calls every function.
constexpr std::uint16_t kFunctionPort = 9443;
/// A diff has two sides.
constexpr std::size_t kVersionsKeptRunning = 2;

/// One revision's use of a server.
struct SandboxClient {
  NativeCode code;
  std::chrono::milliseconds timeout;
  /// What every later call would meet too. The server's mutex guards it.
  std::exception_ptr obstacle;
};

// Functions turn a failed connection into a fatal result, in the words of Go's or the C library.
void require_no_need_of_network(const std::string& message, const NativeCode& code) {
  for (const char* words : {"dial tcp", "dial udp", "no such host", "Connection refused", "Network is unreachable",
                            "failure in name resolution", "Name or service not known", "Could not connect to"}) {
    if (!has_substring(message, words)) continue;
    throw Unchecked(fmt::format("the function {} failed in a sandbox with no network: {}", code.label, message), {},
                    "run it yourself and pass --function");
  }
}

Unchecked not_started(const NativeCode& code, std::string_view cause, const Error& error) {
  return Unchecked(fmt::format("the function {} cannot be started: {}", code.label, cause), {}, remedy_for(error));
}

}  // namespace

class SandboxedFunction {
 public:
  Response call(const Request& request, SandboxClient& client) {
    try {
      const std::shared_lock lock(mutex_);
      if (server_ && !client.obstacle) return call_remote(server_->channel, request);
    } catch (const net::NetworkError&) {
      // Another render may have crashed it, so this one gets a server to itself.
      const std::lock_guard lock(mutex_);
      server_.reset();
      return call_alone(request, client);
    }
    const std::lock_guard lock(mutex_);
    return call_alone(request, client);
  }

 private:
  struct Server {
    Server(const net::Confined& program, std::chrono::milliseconds timeout)
        : sandbox(program),
          channel(fmt::format("localhost:{}", kFunctionPort),
                  {.timeout = timeout,
                   .connect = [this](net::Deadline deadline) { return sandbox.connect(kFunctionPort, deadline); }}) {}

    net::Sandbox sandbox;
    net::GrpcChannel channel;
  };

  void start(const SandboxClient& client) {
    try {
      // First, so that nothing is fetched or built in vain.
      net::require_system_with_sandbox();
    } catch (const Error& error) {
      throw not_started(client.code, error.what(), error);
    }
    const net::Confined program = client.code.prepare();
    try {
      server_ = std::make_unique<Server>(program, client.timeout);
      server_->sandbox.connect(kFunctionPort, std::chrono::steady_clock::now() + client.timeout);
    } catch (const Error& error) {
      const std::string ending = server_ && error.fix.empty() ? server_->sandbox.ending() : "";
      server_.reset();
      throw not_started(client.code, ending.empty() ? error.what() : ending, error);
    }
  }

  Response call_alone(const Request& request, SandboxClient& client) {
    try {
      if (!server_ && !client.obstacle) start(client);
    } catch (const Error&) {
      client.obstacle = std::current_exception();
    }
    if (client.obstacle) std::rethrow_exception(client.obstacle);
    try {
      return call_remote(server_->channel, request);
    } catch (const net::NetworkError& error) {
      const std::string ending = server_->sandbox.ending();
      server_.reset();
      Unchecked silence(
          fmt::format("the function {} gave no answer: {}", client.code.label, ending.empty() ? error.what() : ending),
          {}, "mend the function");
      // Each render would wait as long again.
      if (error.kind() == net::NetworkError::Kind::kTimeout) client.obstacle = std::make_exception_ptr(silence);
      throw Unchecked(std::move(silence));
    }
  }

  std::shared_mutex mutex_;
  std::unique_ptr<Server> server_;
};

std::shared_ptr<RunningFunctions> make_running_functions() { return std::make_shared<RunningFunctions>(); }

std::shared_ptr<SandboxedFunction> RunningFunctions::server_of(const NativeCode& code) {
  const std::lock_guard lock(mutex_);
  auto& versions = versions_by_label_[code.label];
  for (const auto& [version, server] : versions) {
    if (version == code.version) return server;
  }
  if (versions.size() == kVersionsKeptRunning) versions.pop_front();
  return versions.emplace_back(code.version, std::make_shared<SandboxedFunction>()).second;
}

Function in_sandbox(NativeCode code, const RendererOptions& options) {
  std::shared_ptr<SandboxedFunction> server = options.sandboxes.running->server_of(code);
  auto client = std::make_shared<SandboxClient>(SandboxClient{std::move(code), options.timeout});
  return [server = std::move(server), client = std::move(client)](const Request& request) {
    try {
      Response response = server->call(request, *client);
      if (const Result* fatal = response.fatal()) require_no_need_of_network(fatal->message, client->code);
      return response;
    } catch (const FailedCall& failure) {
      // Our Python launcher answers in JSON, and knows better what an exception came from.
      if (!failure.details.starts_with('{')) require_no_need_of_network(failure.details, client->code);
      throw;
    }
  };
}

}  // namespace crosscheck::compose
