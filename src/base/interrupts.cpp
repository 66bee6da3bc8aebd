#include "base/interrupts.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <system_error>
#include <thread>
#include <tuple>
#include <vector>

#include "base/streams.h"

namespace crosscheck {
namespace {

constexpr int kInterrupts[] = {SIGINT, SIGTERM, SIGHUP};

struct InterruptState {
  std::atomic<bool> is_ours = false;
  std::once_flag watched;
  /// The first interrupt, and its doorbell. A handler may touch nothing else.
  std::atomic<int> received = 0;
  StreamEnds doorbell;

  std::mutex mutex;
  std::condition_variable nobody_defers;
  int deferring_threads = 0;
  std::vector<std::pair<const void*, std::function<void()>>> undos;
};

// Never destroyed, since the watcher outlives `main`.
InterruptState& interrupt_state() {
  static auto* const state = new InterruptState;
  return *state;
}

int& deferral_depth() {
  thread_local int depth = 0;
  return depth;
}

void note_interrupt(int signal) {
  const int saved = errno;
  int none = 0;
  if (interrupt_state().received.compare_exchange_strong(none, signal))
    std::ignore = ::write(interrupt_state().doorbell.second.get(), "!", 1);
  errno = saved;
}

// The lock that it returns keeps other threads from starting anything more.
std::unique_lock<std::mutex> undo_all(InterruptState& state) {
  std::unique_lock lock(state.mutex);
  state.nobody_defers.wait(lock, [&] { return state.deferring_threads == 0; });
  for (auto undo = state.undos.rbegin(); undo != state.undos.rend(); ++undo) undo->second();
  return lock;
}

[[noreturn]] void await_interrupt() {
  InterruptState& state = interrupt_state();
  for (char ring = 0; state.received == 0;) std::ignore = ::read(state.doorbell.first.get(), &ring, 1);
  const std::unique_lock lock = undo_all(state);
  end_by_signal(state.received);
}

// Only once there is something to protect, which most runs never have. The watcher inherits the caller's mask, so it
// takes no signal that another thread waits for.
void start_watching() {
  StreamEnds& doorbell = interrupt_state().doorbell;
  doorbell = open_pipe();
  for (Descriptor* end : {&doorbell.first, &doorbell.second}) {
    // It stays open, so it must not stand in for a standard stream that was closed.
    *end = Descriptor(::fcntl(end->get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  }
  if (!doorbell.first || !doorbell.second) return;
  try {
    std::thread(await_interrupt).detach();
  } catch (const std::system_error&) {
    return;  // with no threads to be had, the caller's mask is enough for a write
  }
  for (const int signal : kInterrupts) {
    struct sigaction action {};
    // `nohup` and a shell's background jobs ask for some to be ignored.
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = note_interrupt;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

[[noreturn]] void await_the_end() {
  for (;;) ::pause();
}

}  // namespace

void take_over_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  interrupt_state().is_ours = true;
}

InterruptsDeferred::InterruptsDeferred() {
  if (deferral_depth()++ > 0) return;
  sigset_t deferred;
  sigemptyset(&deferred);
  for (const int signal : kInterrupts) sigaddset(&deferred, signal);
  pthread_sigmask(SIG_BLOCK, &deferred, &previous_);
  InterruptState& state = interrupt_state();
  if (state.is_ours) std::call_once(state.watched, start_watching);
  {
    const std::lock_guard lock(state.mutex);
    if (state.received == 0) {
      ++state.deferring_threads;
      return;
    }
  }
  await_the_end();
}

InterruptsDeferred::~InterruptsDeferred() {
  if (--deferral_depth() > 0) return;
  pthread_sigmask(SIG_SETMASK, &previous_, nullptr);
  InterruptState& state = interrupt_state();
  {
    const std::lock_guard lock(state.mutex);
    if (--state.deferring_threads == 0) state.nobody_defers.notify_one();
  }
  if (state.received != 0) await_the_end();
}

void on_interrupt(const void* owner, std::function<void()> undo) {
  if (!interrupt_state().is_ours) return;
  const std::lock_guard lock(interrupt_state().mutex);
  interrupt_state().undos.emplace_back(owner, std::move(undo));
}

void cancel_on_interrupt(const void* owner) {
  const std::lock_guard lock(interrupt_state().mutex);
  std::erase_if(interrupt_state().undos, [owner](const auto& undo) { return undo.first == owner; });
}

void end_at_once(int status) {
  const std::unique_lock lock = undo_all(interrupt_state());
  std::_Exit(status);
}

void end_by_signal(int signal) {
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(signal);
  std::_Exit(128 + signal);  // the first process of a container is immune to its own signals
}

}  // namespace crosscheck
