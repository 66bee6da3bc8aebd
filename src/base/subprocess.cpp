#include "base/subprocess.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <system_error>
#include <thread>

#include "base/descriptor.h"
#include "base/duration.h"
#include "base/error.h"
#include "base/files.h"
#include "base/interrupts.h"
#include "base/streams.h"
#include "base/text.h"

#ifdef __APPLE__
extern char** environ;
#endif

namespace crosscheck {
namespace {

using Clock = std::chrono::steady_clock;

[[noreturn]] void fail_to_start(const Invocation& invocation, int error_number) {
  throw Error(
      fmt::format("cannot run {}: {}", invocation.arguments.at(0), std::generic_category().message(error_number)));
}

std::vector<char*> as_c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_for(const Invocation& invocation) {
  std::vector<std::string> variables;
  for (char** variable = environ; invocation.inherits_environment && *variable != nullptr; ++variable)
    variables.emplace_back(*variable);
  for (const auto& [name, value] : invocation.environment) {
    const std::string prefix = name + '=';
    std::erase_if(variables, [&](const std::string& variable) { return variable.starts_with(prefix); });
    variables.push_back(prefix + value);
  }
  return variables;
}

enum class Apart : std::uint8_t { kNot, kInGroup, kInSession };

// `streams` become the child's standard input, output and error, and its next descriptors.
int spawn(const Invocation& invocation, const std::vector<int>& streams, Apart apart) {
  const std::string& name = invocation.arguments.at(0);
  const std::optional<fs::path> program = has_substring(name, "/") ? name : find_program(name);
  if (!program) fail_to_start(invocation, ENOENT);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < std::ssize(streams); ++number)
    posix_spawn_file_actions_adddup2(&actions, streams[number], number);
#ifdef __APPLE__
  // Another thread may have a descriptor that it has not yet marked, so every child gets `streams` alone.
  constexpr int kSystemFlags = POSIX_SPAWN_CLOEXEC_DEFAULT;
#else
  constexpr int kSystemFlags = 0;
  // What we inherited is not the child's to have.
  if (apart == Apart::kInSession) posix_spawn_file_actions_addclosefrom_np(&actions, static_cast<int>(streams.size()));
#endif
  if (!invocation.directory.empty()) posix_spawn_file_actions_addchdir_np(&actions, invocation.directory.c_str());

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  sigaddset(&signals, SIGXFSZ);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  const int flags = kSystemFlags | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                    (apart == Apart::kInGroup ? POSIX_SPAWN_SETPGROUP : 0) |
                    (apart == Apart::kInSession ? POSIX_SPAWN_SETSID : 0);
  posix_spawnattr_setflags(&attributes, static_cast<short>(flags));

  std::vector<std::string> arguments = invocation.arguments;
  std::vector<std::string> environment = environment_for(invocation);
  pid_t pid = 0;
  const int error = posix_spawn(&pid, program->c_str(), &actions, &attributes, as_c_strings(arguments).data(),
                                as_c_strings(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail_to_start(invocation, error);
  return pid;
}

// Waits until the deadline at most; with none, for as long as it takes.
std::optional<int> wait_for_exit(int pid, std::optional<Clock::time_point> deadline) {
  for (auto pause = std::chrono::microseconds(50);;
       pause = std::min<decltype(pause)>(2 * pause, std::chrono::milliseconds(20))) {
    int status = 0;
    const pid_t ended = ::waitpid(pid, &status, deadline ? WNOHANG : 0);
    if (ended == pid) return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    if (ended < 0 && errno != EINTR) return -1;
    if (deadline && Clock::now() >= *deadline) return std::nullopt;
    std::this_thread::sleep_for(pause);
  }
}

struct ChildStream {
  Descriptor ours;
  Descriptor theirs;
};

ChildStream pipe_from_child(const Invocation& invocation) {
  auto [ours, theirs] = open_pipe();
  if (!ours) fail_to_start(invocation, errno);
  return {std::move(ours), std::move(theirs)};
}

// A socket, because writing to one can be told not to raise SIGPIPE.
ChildStream pipe_to_child(const Invocation& invocation) {
  auto [ours, theirs] = open_socket_pair();
  if (!ours) fail_to_start(invocation, errno);
  stop_blocking(ours.get());
  return {std::move(ours), std::move(theirs)};
}

void drain(Descriptor& stream, std::string& text) {
  std::array<char, 65536> buffer;
  const ssize_t count = ::read(stream.get(), buffer.data(), buffer.size());
  if (count > 0) text.append(buffer.data(), count);
  if (count == 0 || (count < 0 && errno != EINTR) || text.size() > kMaxFileBytes) stream.close();
}

void feed(Descriptor& stream, std::string_view& input) {
  const ssize_t count = ::send(stream.get(), input.data(), input.size(), MSG_NOSIGNAL);
  if (count > 0) input.remove_prefix(count);
  if (input.empty() || (count < 0 && errno != EINTR && errno != EAGAIN)) stream.close();
}

}  // namespace

ProcessResult run_process(const Invocation& invocation) {
  ChildStream in = pipe_to_child(invocation);
  ChildStream out = pipe_from_child(invocation);
  ChildStream err = pipe_from_child(invocation);
  const int input_stream = invocation.shares_input ? STDIN_FILENO : in.theirs.get();
  const int pid = spawn(invocation, {input_stream, out.theirs.get(), err.theirs.get()}, Apart::kNot);
  for (ChildStream* stream : {&in, &out, &err}) stream->theirs.close();

  ProcessResult result;
  std::string_view input = invocation.input;
  const Clock::time_point deadline = Clock::now() + invocation.timeout;
  while ((in.ours || out.ours || err.ours) && Clock::now() < deadline) {
    std::array<pollfd, 3> waits{
        {{in.ours.get(), POLLOUT, 0}, {out.ours.get(), POLLIN, 0}, {err.ours.get(), POLLIN, 0}}};
    if (::poll(waits.data(), waits.size(), 50) <= 0) continue;
    if (waits[0].revents != 0) feed(in.ours, input);
    if (waits[1].revents != 0) drain(out.ours, result.out);
    const std::size_t echoed = result.err.size();
    if (waits[2].revents != 0) drain(err.ours, result.err);
    if (invocation.echoes_errors) std::fwrite(result.err.data() + echoed, 1, result.err.size() - echoed, stderr);
  }
  const std::optional<int> status = wait_for_exit(pid, deadline);
  if (!status) {
    ::kill(pid, SIGKILL);
    wait_for_exit(pid, std::nullopt);
    throw Error(
        fmt::format("{} did not finish within {}", invocation.arguments[0], format_duration(invocation.timeout)));
  }
  result.status = *status;
  return result;
}

std::optional<std::filesystem::path> find_program(std::string_view name) {
  const std::string search_path = environment_variable("PATH");
  for (const std::string_view folder : split(search_path, ':')) {
    // A relative entry would let the repository under review supply the program.
    if (!folder.starts_with('/')) continue;
    const fs::path candidate = fs::path(folder) / name;
    std::error_code ignored;
    if (fs::is_regular_file(candidate, ignored) && ::access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  return std::nullopt;
}

BackgroundProcess::BackgroundProcess(const Invocation& invocation, const std::filesystem::path& log) {
  const Descriptor nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  const Descriptor output(
      ::open(log.empty() ? "/dev/null" : log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (!nothing || !output) fail_to_start(invocation, errno);
  const InterruptsDeferred deferred;
  adopt(spawn(invocation, {nothing.get(), output.get(), output.get()}, Apart::kInGroup));
}

BackgroundProcess::BackgroundProcess(const Invocation& invocation, const std::vector<int>& streams) {
  const InterruptsDeferred deferred;
  adopt(spawn(invocation, streams, Apart::kInSession));
}

void BackgroundProcess::adopt(int child) {
  pid_ = child;
  // Its group is not the terminal's, so Ctrl-C does not reach it.
  on_interrupt(this, [pid = pid_] { ::kill(-pid, SIGTERM); });
}

BackgroundProcess::~BackgroundProcess() { stop(SIGTERM); }

std::optional<int> BackgroundProcess::exit_status() {
  if (!status_) status_ = wait_for_exit(pid_, Clock::now());
  if (status_) cancel_on_interrupt(this);
  return status_;
}

void BackgroundProcess::stop(int signal, std::chrono::milliseconds grace) {
  if (status_) return;
  ::kill(-pid_, signal);
  cancel_on_interrupt(this);
  status_ = wait_for_exit(pid_, Clock::now() + grace);
  if (status_) return;
  ::kill(-pid_, SIGKILL);
  status_ = wait_for_exit(pid_, std::nullopt);
}

}  // namespace crosscheck
