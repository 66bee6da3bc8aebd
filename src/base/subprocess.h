#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace crosscheck {

/// A program to start. No shell is involved, so arguments stay text.
struct Invocation {
  std::vector<std::string> arguments;                            ///< The first is the program, looked for on `PATH`.
  std::filesystem::path directory;                               ///< Empty for ours.
  std::vector<std::pair<std::string, std::string>> environment;  ///< Set on top of ours.
  std::string input;                                             ///< For `run_process`.
  std::chrono::milliseconds timeout = std::chrono::minutes(5);   ///< For `run_process`.
  bool shares_input = false;   ///< For `run_process`: it reads our standard input, not `input`.
  bool echoes_errors = false;  ///< For `run_process`: its standard error also goes to ours, as it is written.
  bool inherits_environment = true;
};

struct ProcessResult {
  int status = 0;  ///< The exit status, or 128 plus the signal.
  std::string out;
  std::string err;
};

/// Runs a program to its end. Throws `Error` if it cannot be started or runs out of time.
ProcessResult run_process(const Invocation& invocation);

/// Where `PATH` has this program, if anywhere.
std::optional<std::filesystem::path> find_program(std::string_view name);

/// A program that runs beside us. It and its children are stopped on destruction.
class BackgroundProcess {
 public:
  /// Both output streams are appended to `log`, or dropped if that is empty. Throws `Error` if it cannot start.
  explicit BackgroundProcess(const Invocation& invocation, const std::filesystem::path& log = {});
  /// `streams` become its descriptors, from 0. It has no other, and no terminal.
  BackgroundProcess(const Invocation& invocation, const std::vector<int>& streams);
  ~BackgroundProcess();
  BackgroundProcess(const BackgroundProcess&) = delete;
  BackgroundProcess& operator=(const BackgroundProcess&) = delete;

  /// Its status if it has ended. Does not wait.
  std::optional<int> exit_status();

  /// Sends `signal` to it and its children, and kills them if it has not ended after `grace`.
  void stop(int signal, std::chrono::milliseconds grace = std::chrono::seconds(2));

 private:
  void adopt(int child);

  int pid_ = 0;
  std::optional<int> status_;
};

}  // namespace crosscheck
