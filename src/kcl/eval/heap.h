#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace crosscheck::kcl {

/// The most memory that the values of one evaluation may take.
inline constexpr std::size_t kMaxHeapBytes = std::size_t{384} << 20U;

/// The memory of one evaluation. Nothing is freed before the heap is, and no destructor runs.
class Heap {
 public:
  explicit Heap(std::size_t limit = kMaxHeapBytes) : limit_(limit) {}
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;

  /// Uninitialised memory, aligned for any value. Throws LimitError past the limit.
  void* allocate(std::size_t bytes) {
    bytes = (bytes + kAlignment - 1) & ~(kAlignment - 1);
    if (bytes > static_cast<std::size_t>(end_ - next_)) {
      return allocate_block(bytes);
    }
    return std::exchange(next_, next_ + bytes);
  }

  /// Throws LimitError unless `count` items of `size` bytes would fit. Call it before building anything whose size
  /// the user's program chooses (a repeated string, a range, padding) outside the heap.
  void require(std::size_t count, std::size_t size = 1) const;

  template <typename T, typename... Args>
  T* make(Args&&... args) {
    static_assert(std::is_trivially_destructible_v<T>);
    return new (allocate(sizeof(T))) T{std::forward<Args>(args)...};
  }

  /// Uninitialised.
  template <typename T>
  T* array(std::size_t count) {
    static_assert(std::is_trivially_copyable_v<T>);
    return static_cast<T*>(allocate(count * sizeof(T)));  // NOLINT(bugprone-sizeof-expression): T may be a pointer
  }

  template <typename T>
  std::span<T> copy(const T* items, std::size_t count) {
    T* target = array<T>(count);
    std::uninitialized_copy_n(items, count, target);
    return {target, count};
  }

  std::string_view copy(std::string_view text);

 private:
  static constexpr std::size_t kAlignment = 8;
  struct Release {
    void operator()(std::byte* block) const { ::operator delete(block); }
  };

  void* allocate_block(std::size_t bytes);

  std::byte* next_ = nullptr;
  std::byte* end_ = nullptr;
  std::size_t reserved_ = 0;
  std::size_t limit_;
  std::vector<std::unique_ptr<std::byte, Release>> blocks_;
};

}  // namespace crosscheck::kcl
