#pragma once

#include <csignal>
#include <functional>

/// Ending cleanly on SIGINT, SIGTERM and SIGHUP. Signals belong to the process, and so does the state here.
namespace crosscheck {

/// For a program's `main`; a library leaves its host's signals alone. From now on an interrupt waits for every
/// `InterruptsDeferred`, runs what `on_interrupt` was given, and then ends the process by that signal. A closed pipe
/// and the limit on file size fail the write instead of ending the process.
void take_over_signals();

/// While one lives, an interrupt on any thread does not end the process. After an interrupt, a thread goes no further
/// than the start or the end of its outermost one. Without `take_over_signals`, it shields only the calling thread.
class InterruptsDeferred {
 public:
  InterruptsDeferred();
  ~InterruptsDeferred();
  InterruptsDeferred(const InterruptsDeferred&) = delete;
  InterruptsDeferred& operator=(const InterruptsDeferred&) = delete;

 private:
  sigset_t previous_{};
};

/// Has `undo`, which must not throw, run on an interrupt until `cancel_on_interrupt(owner)`; the latest runs first.
/// Call it under the `InterruptsDeferred` that made what it undoes.
void on_interrupt(const void* owner, std::function<void()> undo);
void cancel_on_interrupt(const void* owner);

/// Ends the process while other threads still work, after all that an interrupt would undo.
[[noreturn]] void end_at_once(int status);

/// Ends the process as `signal` does by default, so that a shell sees the cause.
[[noreturn]] void end_by_signal(int signal);

}  // namespace crosscheck
