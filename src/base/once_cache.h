#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace crosscheck {

/// Values that are made once each, by whichever thread asks first. Making one does not hold up the others.
template <typename T>
class OnceCache {
 public:
  /// The result lasts as long as the cache. If `make` throws, the next caller tries again.
  template <typename Make>
  const T& get(const std::string& key, const Make& make) {
    Slot& slot = slot_for(key);
    const std::lock_guard lock(slot.mutex);
    if (!slot.value) slot.value.emplace(make());
    return *slot.value;
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::optional<T> value;
  };

  Slot& slot_for(const std::string& key) {
    const std::lock_guard lock(mutex_);
    return slots_[key];
  }

  std::mutex mutex_;
  std::map<std::string, Slot> slots_;
};

}  // namespace crosscheck
