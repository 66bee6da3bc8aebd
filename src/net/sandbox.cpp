#include "net/sandbox.h"

#ifdef __linux__

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/nsfs.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <tuple>

#include "base/files.h"
#include "base/streams.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "doc/json.h"
#include "net/http.h"

namespace crosscheck::net {
namespace {

constexpr int kWatchMilliseconds = 25;
constexpr std::size_t kKeptOutputBytes = 2000;

Error no_sandbox(std::string_view cause) {
  return Error(fmt::format("there is no sandbox here: {}", cause.empty() ? "`bwrap` fails, and says nothing" : cause),
               {}, "install bubblewrap 0.8 or later, and let it make user namespaces");
}

// Until it has run the program, what bubblewrap says is about this machine.
bool is_refusal(std::string_view words) {
  return words.starts_with("bwrap: ") && !has_substring(words, "execvp") && !has_substring(words, "chdir");
}

/// `command`, and then bubblewrap with `flags` and the program.
std::vector<std::string> with_bubblewrap(std::vector<std::string> command, const std::vector<std::string>& flags,
                                         const Confined& program) {
  const std::optional<fs::path> bubblewrap = find_program("bwrap");
  if (!bubblewrap) throw no_sandbox("`bwrap` is not on the PATH");
  command.insert(command.end(), {bubblewrap->string(), "--chdir", program.directory});
  command.insert(command.end(), flags.begin(), flags.end());
  if (!program.root.empty()) command.insert(command.end(), {"--ro-bind", program.root.string(), "/"});
  for (const std::string_view word :
       split("--unshare-all --unshare-user --disable-userns --uid 65532 --gid 65532 --cap-drop ALL "
             "--hostname function --die-with-parent --proc /proc --dev /dev --remount-ro /dev "
             "--size 268435456 --tmpfs /tmp --clearenv --setenv HOME /tmp "
             "--setenv PATH /usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
             ' '))
    command.emplace_back(word);
  for (const Mount& mount : program.mounts)
    command.insert(command.end(), {mount.is_writable ? "--bind-try" : "--ro-bind-try", mount.outside, mount.inside});
  if (program.root.empty()) command.insert(command.end(), {"--remount-ro", "/"});
  // Not as bubblewrap's own, which its loader would obey outside the sandbox.
  for (const std::string& variable : program.environment) {
    const std::size_t equals = variable.find('=');
    if (equals != std::string::npos && equals > 0)
      command.insert(command.end(), {"--setenv", variable.substr(0, equals), variable.substr(equals + 1)});
  }
  command.emplace_back("--");
  command.insert(command.end(), program.arguments.begin(), program.arguments.end());
  return command;
}

// bubblewrap ties itself to our life only once it is set up. So a shell waits for the end of its input, which comes
// however we end, and then kills the whole group.
std::vector<std::string> guarded_command(const Confined& program) {
  constexpr const char* kGuard =
      "exec 4<&0 </dev/null; trap '' TERM; (read -r _ <&4; kill -KILL 0) >/dev/null 2>&1 3>&- & "
      "trap - TERM; exec \"$@\" 4<&-";
  return with_bubblewrap({"/bin/sh", "-c", kGuard, "sh"}, {"--info-fd", "3"}, program);
}

/// The end to read, and the end to write.
std::pair<Descriptor, Descriptor> require_pipe() {
  auto [to_read, to_write] = open_pipe();
  if (!to_read) throw Error("no more files can be opened");
  return {std::move(to_read), std::move(to_write)};
}

/// What a child writes, of which only the end is kept.
class Tail {
 public:
  Tail() { std::tie(ours_, theirs) = require_pipe(); }

  /// Returns whether there was more.
  bool read(int milliseconds) {
    pollfd wait{ours_.get(), POLLIN, 0};
    if (::poll(&wait, 1, milliseconds) <= 0) return false;
    std::array<char, 65536> buffer;
    const ssize_t count = ::read(ours_.get(), buffer.data(), buffer.size());
    if (count <= 0) {
      ours_.close();
      return false;
    }
    text.append(buffer.data(), count);
    // Go prints a long stack after the cause.
    if (const std::size_t panic = text.rfind("panic: "); panic != std::string::npos)
      panic_ = split_lines(std::string_view(text).substr(panic, kKeptOutputBytes))[0];
    text.erase(0, text.size() - std::min(text.size(), kKeptOutputBytes));
    return true;
  }

  std::string last_line() {
    for (int rest = 0; rest < 32 && read(0);) ++rest;
    if (!panic_.empty() && has_substring(text, ".go:")) return panic_;
    return trim(text).empty() ? "" : std::string(split_lines(trim(text)).back());
  }

  Descriptor theirs;
  std::string text;

 private:
  Descriptor ours_;
  std::string panic_;
};

bool is_same_file_system(const fs::path& a, const fs::path& b) {
  struct stat first {};
  struct stat second {};
  return ::stat(a.c_str(), &first) != 0 || ::stat(b.c_str(), &second) != 0 || first.st_dev == second.st_dev;
}

// Empty if its process is gone.
std::string start_of(const fs::path& file) {
  std::array<char, 1024> buffer;
  const Descriptor opened(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  const ssize_t count = ::read(opened.get(), buffer.data(), buffer.size());
  return {buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
}

// Resource limits hold for one process each, and not at all for root's forks, so we count for ourselves.
std::string limit_passed_in(const fs::path& processes) {
  constexpr std::size_t kThreadsField = 17;
  constexpr std::size_t kPagesField = 21;
  // Until the sandbox is set up, it shows ours.
  if (is_same_file_system(processes, "/proc")) return {};
  std::int64_t tasks = 0;
  std::int64_t bytes = 0;
  std::vector<std::pair<fs::path, std::int64_t>> members;
  std::error_code gone;
  for (fs::directory_iterator at(processes, gone); !gone && at != fs::directory_iterator(); at.increment(gone)) {
    if (!parse_int(at->path().filename().native())) continue;
    const std::string line = start_of(at->path() / "stat");
    const std::vector<std::string_view> fields = split(trim(std::string_view(line).substr(line.rfind(')') + 1)), ' ');
    const auto number = [&](std::size_t at) { return at < fields.size() ? parse_int(fields[at]).value_or(0) : 0; };
    tasks += std::max<std::int64_t>(number(kThreadsField), 1);
    bytes += number(kPagesField) * ::getpagesize();
    members.emplace_back(at->path(), number(kPagesField) * ::getpagesize());
    if (tasks > kMaxSandboxTasks) return fmt::format("{} processes and threads", kMaxSandboxTasks);
  }
  if (bytes <= kMaxSandboxBytes) return {};
  // Forks share pages. Counting each once is slower.
  bytes = 0;
  for (const auto& [folder, resident] : members) {
    const std::string text = start_of(folder / "smaps_rollup");
    const std::size_t at = text.find("\nPss:");
    const auto share =
        at == std::string::npos ? std::nullopt : parse_int(split(trim(std::string_view(text).substr(at + 5)), ' ')[0]);
    bytes += share ? *share * 1024 : resident;
  }
  return bytes > kMaxSandboxBytes ? fmt::format("{} MiB of memory", kMaxSandboxBytes >> 20) : "";
}

// The system may refuse bubblewrap after it has begun.
void require_set_up(std::string_view ending) {
  const std::size_t words = ending.find("bwrap: ");
  if (words != std::string::npos && ending.substr(0, words).ends_with("were: ") && is_refusal(ending.substr(words)))
    throw no_sandbox(ending.substr(words));
}

}  // namespace

void require_system_with_sandbox() {}

ProcessResult run_confined(const Confined& tool, std::chrono::milliseconds timeout) {
  ProcessResult result = run_process({.arguments = with_bubblewrap({}, {"--new-session"}, tool),
                                      .directory = "/",
                                      .timeout = timeout,
                                      .inherits_environment = false});
  if (result.status != 0 && is_refusal(result.err)) throw no_sandbox(trim(result.err));
  return result;
}

Sandbox::Sandbox(const Confined& program) {
  std::promise<void> started;
  std::future<void> start = started.get_future();
  supervisor_ = std::thread([this, program, started = std::move(started)]() mutable {
    try {
      supervise(program, started);
    } catch (const Error&) {
      started.set_exception(std::current_exception());
    }
  });
  try {
    start.get();
  } catch (const Error&) {
    supervisor_.join();
    throw;
  }
}

Sandbox::~Sandbox() {
  is_stopping_ = true;
  supervisor_.join();
}

void Sandbox::supervise(const Confined& program, std::promise<void>& started) {
  constexpr int kSetUpMilliseconds = 10'000;
  const auto [guard_input, lifeline] = require_pipe();
  Tail output;
  Tail info;
  BackgroundProcess process(
      {.arguments = guarded_command(program), .directory = "/", .inherits_environment = false},
      std::vector{guard_input.get(), output.theirs.get(), output.theirs.get(), info.theirs.get()});
  output.theirs.close();
  info.theirs.close();
  while (!has_substring(info.text, "}") && info.read(kSetUpMilliseconds)) {
  }
  const std::int64_t first = doc::try_parse_json(info.text).value_or(doc::Value())["child-pid"].as_int();
  if (first <= 0) throw no_sandbox(output.last_line());
  const fs::path inside = fmt::format("/proc/{}", first);
  network_ = Descriptor(::open((inside / "ns/net").c_str(), O_RDONLY | O_CLOEXEC));
  users_ = Descriptor(::ioctl(network_.get(), NS_GET_USERNS));
  started.set_value();

  std::string limit;
  auto next_count = std::chrono::steady_clock::now();
  while (!is_stopping_ && limit.empty() && !process.exit_status()) {
    output.read(kWatchMilliseconds / 5);
    if (std::chrono::steady_clock::now() < next_count) continue;
    limit = limit_passed_in(inside / "root/proc");
    next_count = std::chrono::steady_clock::now() + std::chrono::milliseconds(kWatchMilliseconds);
  }
  // The end of a namespace's first process is the end of all.
  if (!process.exit_status()) ::kill(static_cast<pid_t>(first), SIGKILL);
  process.stop(0);
  std::string ending = limit.empty() ? fmt::format("it exited with status {}", process.exit_status().value_or(0))
                                     : "it was stopped at the limit of " + limit;
  if (const std::string words = output.last_line(); !words.empty()) ending += "; its last words were: " + words;
  ending_.set_value(std::move(ending));
}

// A socket stays in the network where it was made. Only a process with one thread may go there, so a child that
// shares our descriptors makes it.
Descriptor Sandbox::open_socket() const {
  Descriptor slot(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  const auto child = static_cast<pid_t>(::syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0, 0));
  if (child == 0) {
    const bool is_inside = ::setns(users_.get(), CLONE_NEWUSER) == 0 && ::setns(network_.get(), CLONE_NEWNET) == 0;
    const int made = is_inside ? ::socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0) : -1;
    const bool is_placed = made >= 0 && ::dup3(made, slot.get(), O_CLOEXEC) >= 0;
    ::close(made);
    // A sanitizer hooks `_exit`, and would take the parent's threads for this child's.
    ::syscall(SYS_exit, is_placed ? 0 : 1);
  }
  int status = 1;
  while (child > 0 && ::waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status != 0) throw NetworkError(NetworkError::Kind::kRefused, "its network cannot be entered");
  return slot;
}

Socket Sandbox::connect(std::uint16_t port, Deadline deadline) const {
  while (true) {
    try {
      return Socket::connect({"127.0.0.1", port}, deadline, open_socket());
    } catch (const NetworkError& error) {
      const bool may_yet_listen = error.kind() == NetworkError::Kind::kUnreachable &&
                                  ended_.wait_for(std::chrono::milliseconds(5)) != std::future_status::ready;
      if (!may_yet_listen) {
        require_set_up(ending());
        throw;
      }
      if (std::chrono::steady_clock::now() >= deadline)
        throw NetworkError(NetworkError::Kind::kTimeout, fmt::format("it did not listen on port {} in time", port));
    }
  }
}

std::string Sandbox::ending() const {
  return ended_.wait_for(std::chrono::seconds(1)) == std::future_status::ready ? ended_.get() : "";
}

}  // namespace crosscheck::net

#endif
