#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

#include "base/deep_thread.h"

namespace crosscheck::lsp {

using Deadline = std::chrono::steady_clock::time_point;

/// A thread that does tasks in the order in which they came.
class Worker {
 public:
  Worker();
  /// Waits for the task under way, and drops the rest.
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// The task must not throw. While very many are waiting, so does the caller.
  void post(std::function<void()> task);

  /// Whether all tasks had ended by then.
  bool wait_until_idle(Deadline deadline);

 private:
  void work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  bool is_busy_ = false;
  bool is_ending_ = false;
  /// Last, so that it ends before the rest.
  DeepThread thread_;
};

}  // namespace crosscheck::lsp
