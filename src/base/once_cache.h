#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <type_traits>
#include <unordered_map>

#include "base/footprint.h"

namespace crosscheck {

/// A value that is made once, by whichever thread asks first. Whoever uses it takes on the footprint of its making.
template <typename T>
class Once {
 public:
  /// If `make` throws, the next caller tries again.
  template <typename Make>
  const T& get(const Make& make) const {
    const std::lock_guard lock(mutex_);
    if (!value_) {
      std::optional<Recording> recording;
      if (Recording::current() != nullptr) footprint_ = recording.emplace().footprint();
      value_.emplace(make());
    } else if (footprint_) {
      Recording::note(footprint_);
    }
    return *value_;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::optional<T> value_;
  mutable std::shared_ptr<const Footprint> footprint_;
};

/// A `Once` for each key. Making one value does not hold up the others.
template <typename T, typename Key = std::string>
class OnceCache {
 public:
  /// The result lasts as long as the cache.
  template <typename Make>
  const T& get(const Key& key, const Make& make) const {
    return slot_for(key).get(make);
  }

 private:
  const Once<T>& slot_for(const Key& key) const {
    const std::lock_guard lock(mutex_);
    return slots_[key];
  }

  mutable std::mutex mutex_;
  // Paths share long beginnings, so a tree of them is slow. A pair has no hash.
  mutable std::conditional_t<std::is_default_constructible_v<std::hash<Key>>, std::unordered_map<Key, Once<T>>,
                             std::map<Key, Once<T>>>
      slots_;
};

}  // namespace crosscheck
