#include "base/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <list>
#include <mutex>
#include <system_error>
#include <thread>

#include "base/carryover.h"
#include "base/deep_thread.h"
#include "base/files.h"
#include "base/footprint.h"
#include "base/text.h"

namespace crosscheck {

unsigned default_jobs() {
  constexpr std::int64_t kMostJobs = 1024;
  if (const auto asked = parse_int(environment_variable("CROSSCHECK_JOBS")); asked && *asked > 0) {
    return static_cast<unsigned>(std::min(*asked, kMostJobs));
  }
#ifdef __linux__
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? std::max(1, CPU_COUNT(&cores)) : 1;
#else
  return std::max(1U, std::thread::hardware_concurrency());
#endif
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work, unsigned jobs) {
  std::atomic<std::size_t> next = 0;
  std::mutex failure_mutex;
  std::exception_ptr failure;
  std::size_t failure_index = count;
  const auto take_work = [&, recording = Recording::current(), carryover = Carryover::current()] {
    const Carryover::Use use(carryover);
    Recording::join(recording);
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        work(index);
      } catch (...) {
        const std::lock_guard lock(failure_mutex);
        if (index < failure_index) {
          failure_index = index;
          failure = std::current_exception();
        }
      }
    }
  };
  const std::size_t threads = count < 2 ? 1 : std::min<std::size_t>(jobs == 0 ? default_jobs() : jobs, count);
  std::list<DeepThread> helpers;
  try {
    while (helpers.size() + 1 < threads) helpers.emplace_back(take_work);
  } catch (const std::system_error&) {
    // Out of threads: those that started do all the work.
  }
  take_work();
  helpers.clear();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace crosscheck
