#include "compose/remote/remote_functions.h"

#include <fmt/core.h>

#include <mutex>
#include <optional>
#include <thread>

#include "base/duration.h"
#include "base/files.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "compose/objects/go_values.h"
#include "compose/remote/function_images.h"
#include "compose/remote/remote_call.h"
#include "compose/remote/sandboxed_function.h"
#include "doc/object.h"
#include "net/grpc.h"
#include "net/socket.h"

namespace crosscheck::compose {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::string_view kExecPrefix = "exec:";
constexpr std::string_view kImageTarget = "image";
constexpr std::size_t kLogTailBytes = 2000;

/// The words of PROGRAM, told where to listen: by its placeholders, or else by the flags of the official SDKs.
std::vector<std::string> program_arguments(const std::string& program, std::uint16_t port) {
  const std::string address = fmt::format("127.0.0.1:{}", port);
  std::vector<std::string> arguments;
  std::error_code ignored;
  if (fs::is_regular_file(program, ignored)) {
    arguments.push_back(program);
  } else {
    for (const std::string_view word : split(program, ' ')) {
      if (word.empty()) continue;
      arguments.push_back(replace_all(replace_all(word, "{address}", address), "{port}", std::to_string(port)));
    }
  }
  if (!has_substring(program, "{address}") && !has_substring(program, "{port}")) {
    arguments.insert(arguments.end(), {"--insecure", "--address", address});
  }
  return arguments;
}

std::string_view without_scheme(std::string_view target) {
  return target.substr(target.starts_with("dns:///") ? 7 : 0);
}

bool is_this_machine(std::string_view target) {
  const std::string host = net::HostPort::parse(without_scheme(target)).host;
  return host == "localhost" || host == "127.0.0.1" || host == "::1";
}

}  // namespace

/// One server, and the process behind it if we started it.
class FunctionServer {
 public:
  FunctionServer(std::string target, bool is_program, const RendererOptions& options)
      : target_(std::move(target)), is_program_(is_program), options_(options) {}

  Response call(const Request& request) {
    net::GrpcChannel* server = nullptr;
    try {
      server = &channel();
    } catch (const Error& error) {
      throw Unchecked(give_up(error.what()));
    }
    try {
      return call_remote(*server, request);
    } catch (const net::NetworkError& error) {
      throw Unchecked(give_up(error.what()));
    }
  }

 private:
  net::GrpcChannel& channel() {
    const std::lock_guard lock(mutex_);
    if (!problem_.empty()) throw Error(problem_);
    if (!channel_) {
      const std::string address = is_program_ ? start() : target_;
      channel_.emplace(address, net::GrpcOptions{.offline = options_.offline, .timeout = options_.timeout});
    }
    return *channel_;
  }

  std::string start() {
    if (options_.offline) throw Error("--offline forbids talking to a function");
    const net::HostPort address{"127.0.0.1", net::free_loopback_port()};
    scratch_.emplace();
    process_.emplace(Invocation{.arguments = program_arguments(target_, address.port)}, scratch_->path() / "log");
    const auto deadline = Clock::now() + options_.timeout;
    while (!process_->exit_status()) {
      try {
        net::Socket::connect(address, deadline);
        return address.text();
      } catch (const Error&) {
        if (Clock::now() >= deadline) {
          throw Error(
              fmt::format("it did not listen on {} within {}", address.text(), format_duration(options_.timeout)));
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      }
    }
    throw Error("it did not start to listen");
  }

  /// Remembers the first problem, so that later renders do not each wait for a server that is gone.
  std::string give_up(std::string problem) {
    const std::lock_guard lock(mutex_);
    if (!problem_.empty()) return problem_;
    if (process_) {
      if (const auto status = process_->exit_status()) problem += fmt::format("; it exited with status {}", *status);
      const std::string log = read_file(scratch_->path() / "log");
      const std::string_view tail =
          trim(std::string_view(log).substr(log.size() - std::min(log.size(), kLogTailBytes)));
      if (!tail.empty()) problem += fmt::format("; its last words were: {}", split_lines(tail).back());
    }
    problem_ = std::move(problem);
    return problem_;
  }

  std::string target_;
  bool is_program_;
  const RendererOptions& options_;
  std::mutex mutex_;
  std::string problem_;
  std::optional<TemporaryFolder> scratch_;
  std::optional<BackgroundProcess> process_;
  std::optional<net::GrpcChannel> channel_;
};

RemoteFunctions::RemoteFunctions(const RendererOptions& options) : options_(options) {
  for (const std::string& flag : options.function_flags) {
    const std::size_t equals = flag.find('=');
    const std::string target = equals == std::string::npos ? "" : flag.substr(equals + 1);
    if (equals == 0 || trim(target).empty() || trim(target) == kExecPrefix) {
      throw Error(fmt::format("--function {} is malformed", flag), {},
                  "write NAME=HOST:PORT or NAME=exec:PROGRAM, or NAME=image");
    }
    if (target == kImageTarget && !options.sandboxes.is_allowed)
      throw Error(fmt::format("--function {} runs an image", flag), {}, "pass --allow-functions too");
    if (!target.starts_with(kExecPrefix) && target != kImageTarget) net::HostPort::parse(without_scheme(target));
    flags_[flag.substr(0, equals)] = target;
  }
}

RemoteFunctions::~RemoteFunctions() = default;

Function RemoteFunctions::connect(const std::string& name, const std::string& target, bool is_program) {
  const std::shared_ptr<FunctionServer>& server = servers_.get(fmt::format("{} {}", is_program, target), [&] {
    return std::make_shared<FunctionServer>(target, is_program, options_);
  });
  return [server, name, target](const Request& request) {
    try {
      return server->call(request);
    } catch (const Unchecked& reason) {
      throw Unchecked(fmt::format("function `{}` ({}) gave no answer: {}", name, target, reason.what()), {},
                      "check that it runs, with --insecure, and answers within --timeout");
    }
  };
}

Function RemoteFunctions::from_flag(const std::string& name) {
  const auto flag = flags_.find(name);
  if (flag == flags_.end() || flag->second == kImageTarget) return nullptr;
  const bool is_program = flag->second.starts_with(kExecPrefix);
  return connect(name, flag->second.substr(is_program ? kExecPrefix.size() : 0), is_program);
}

bool RemoteFunctions::is_image_asked_for(const std::string& name) const {
  const auto flag = flags_.find(name);
  return flag != flags_.end() && flag->second == kImageTarget;
}

Function RemoteFunctions::from_image(const doc::Value& function) {
  const ImageName name = ImageName::of(function, options_.locked_images);
  if (!options_.sandboxes.is_allowed || name.package.empty()) return nullptr;
  const auto prepare = [this, name] {
    try {
      return fetch_function_image(name, options_.offline, options_.on_notice);
    } catch (const Error& error) {
      throw Unchecked(fmt::format("the function {} cannot be had: {}", name.package, error.what()), {},
                      remedy_for(error));
    }
  };
  return images_.get(name.text(), [&] { return in_sandbox({name.text(), name.digest, prepare}, options_); });
}

Function RemoteFunctions::from_annotations(const doc::Value& function) {
  const doc::Value& annotations = doc::annotations_of(function);
  if (annotations["render.crossplane.io/runtime"].str() != "Development") return nullptr;
  const doc::Value& written = annotations["render.crossplane.io/runtime-development-target"];
  const std::string target = written.str().empty() ? "localhost:9443" : written.str();
  const std::string& name = doc::name_of(function);
  if (!is_this_machine(target) && !options_.any_development_host) {
    throw Unchecked(fmt::format("function `{}` is annotated to run on another machine, {}", name, target),
                    written.place(), fmt::format("to send it the XR, pass --function {}={}", name, target));
  }
  return connect(name, target, /*is_program=*/false);
}

}  // namespace crosscheck::compose
