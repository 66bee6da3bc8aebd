#pragma once

#include <pthread.h>

#include <cstddef>
#include <functional>

namespace crosscheck {

/// What evaluation and the walks of deep documents count on. A `std::thread` gets a sixteenth of it on macOS.
inline constexpr std::size_t kDeepStackBytes = std::size_t{8} << 20U;

/// A thread with at least `kDeepStackBytes` of stack. The destructor waits for it.
class DeepThread {
 public:
  /// `work` must not throw. Throws `std::system_error` if there is no thread to be had.
  explicit DeepThread(std::function<void()> work);
  ~DeepThread();
  DeepThread(const DeepThread&) = delete;
  DeepThread& operator=(const DeepThread&) = delete;

 private:
  std::function<void()> work_;
  pthread_t thread_{};
};

}  // namespace crosscheck
