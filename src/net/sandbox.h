#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <future>
#include <string>
#include <thread>
#include <vector>

#include "base/descriptor.h"
#include "base/subprocess.h"
#include "net/socket.h"

namespace crosscheck::net {

inline constexpr std::int64_t kMaxSandboxTasks = 512;
inline constexpr std::int64_t kMaxSandboxBytes = std::int64_t{2} << 30;

/// A file or folder of this machine that a program sees, if it exists.
struct Mount {
  std::filesystem::path outside;
  std::filesystem::path inside = outside;
  bool is_writable = false;
};

/// A program in a file system of its own.
struct Confined {
  /// Becomes its `/`, and must have the folders `dev`, `proc` and `tmp`. With none, it has only those and `mounts`.
  std::filesystem::path root;
  std::vector<std::string> arguments;
  /// `NAME=VALUE`. It gets no other.
  std::vector<std::string> environment;
  std::string directory = "/";
  std::vector<Mount> mounts;
};

/// Throws `Error` unless this is Linux.
void require_system_with_sandbox();

/// Runs a tool of the user's to its end, kept apart as a `Sandbox` is, with no limit but time. Throws `Error` if there
/// can be no sandbox here.
ProcessResult run_confined(const Confined& tool, std::chrono::milliseconds timeout);

/// A server under bubblewrap: with no privilege, no network and nothing of this machine, and a root that it cannot
/// write. It ends with this object, or with this process. Safe to share between threads.
class Sandbox {
 public:
  /// Throws `Error` if there can be no sandbox here. The program is then not run.
  explicit Sandbox(const Confined& program);
  ~Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

  /// To a port of its own loopback, once that listens. Throws `NetworkError` if it ends first or at the deadline,
  /// and another `Error` if the sandbox could not be set up.
  Socket connect(std::uint16_t port, Deadline deadline) const;

  /// Waits a moment for it to end. Then: how it did, and the last line that it wrote. Empty if it still runs.
  std::string ending() const;

 private:
  void supervise(const Confined& program, std::promise<void>& started);
  Descriptor open_socket() const;

  Descriptor network_;
  Descriptor users_;
  std::atomic<bool> is_stopping_ = false;
  std::promise<std::string> ending_;
  std::shared_future<std::string> ended_ = ending_.get_future().share();
  /// The kernel kills bubblewrap when the thread that started it ends, so one thread must stay with it.
  std::thread supervisor_;
};

}  // namespace crosscheck::net
