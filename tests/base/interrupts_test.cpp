#include "base/interrupts.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "base/files.h"
#include "base/subprocess.h"
#include "support/check.h"

namespace crosscheck {
namespace {

/// The signal that ended a child process which ran `body`, or 0.
int ending_signal_of(const std::function<void()>& body) {
  const pid_t child = ::fork();
  if (child == 0) {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, SIG_DFL);
    take_over_signals();
    body();
    ::_exit(0);
  }
  int status = 0;
  ::waitpid(child, &status, 0);
  return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

/// Returns once another thread has handled it.
void interrupt_another_thread(int signal) {
  std::thread([signal] {
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
    std::raise(signal);
  }).join();
}

}  // namespace

TEST_CASE("an interrupt on another thread waits for a write under way, and lets no other start") {
  const TemporaryFolder folder;
  CHECK(ending_signal_of([&] {
          const TemporaryFolder scratch(folder.path());
          scratch.write("part", "half");
          {
            const InterruptsDeferred deferred;
            interrupt_another_thread(SIGINT);
            interrupt_another_thread(SIGTERM);
            folder.write("begun", "whole");
          }
          folder.write("later", "never");
        }) == SIGINT);
  CHECK(list_files(folder.path(), true) == std::vector{folder.path() / "begun"});
  CHECK(read_file(folder.path() / "begun") == "whole");
}

TEST_CASE("an interrupt stops the programs that run beside us") {
  const TemporaryFolder folder;
  const fs::path pipe = folder.path() / "pipe";
  REQUIRE(::mkfifo(pipe.c_str(), 0600) == 0);
  const int reader = ::open(pipe.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  CHECK(ending_signal_of([&] {
          const BackgroundProcess function({.arguments = {"sleep", "600"}}, pipe);
          const InterruptsDeferred deferred;
          interrupt_another_thread(SIGINT);
        }) == SIGINT);
  // The pipe ends when its last writer does.
  ::fcntl(reader, F_SETFL, 0);
  char byte = 0;
  CHECK(::read(reader, &byte, 1) == 0);
  ::close(reader);
}

TEST_CASE("an interrupt that the caller ignores stays ignored") {
  CHECK(ending_signal_of([] {
          std::signal(SIGHUP, SIG_IGN);
          const InterruptsDeferred deferred;
          interrupt_another_thread(SIGHUP);
        }) == 0);
}

}  // namespace crosscheck
