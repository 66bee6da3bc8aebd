#pragma once

#include <cstddef>
#include <functional>
#include <type_traits>
#include <vector>

namespace crosscheck {

/// `$CROSSCHECK_JOBS`, or the number of cores that this process may use.
unsigned default_jobs();

/// Calls `work(0)` to `work(count - 1)` on up to `jobs` threads (0 for the default), the caller's among
/// them. If calls throw, the exception of the lowest index is rethrown once all have ended.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work, unsigned jobs = 0);

/// `work(item)` for each item, in the items' order.
template <typename Item, typename Work>
auto parallel_map(const std::vector<Item>& items, Work work, unsigned jobs = 0) {
  using Result = std::invoke_result_t<Work, const Item&>;
  static_assert(!std::is_same_v<Result, bool>, "threads cannot share a vector<bool>");
  std::vector<Result> results(items.size());
  parallel_for(
      items.size(), [&](std::size_t i) { results[i] = work(items[i]); }, jobs);
  return results;
}

}  // namespace crosscheck
