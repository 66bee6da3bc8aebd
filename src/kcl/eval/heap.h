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
inline constexpr std::size_t kMaxHeapBytes = std::size_t{256} << 20U;
/// How much work one evaluation may do. A step is an expression or a loop turn, or anything that takes about as long.
inline constexpr std::size_t kMaxSteps = 10'000'000;

/// How many bytes of text make a step, by what is done to them.
inline constexpr std::size_t kBytesComparedPerStep = 256;
inline constexpr std::size_t kBytesScannedPerStep = 16;
inline constexpr std::size_t kBytesDecodedPerStep = 2;

/// The memory of one evaluation, and the count of its steps. Nothing is freed before the heap is, and no destructor
/// runs.
class Heap {
 public:
  explicit Heap(std::size_t limit = kMaxHeapBytes, std::size_t max_steps = kMaxSteps)
      : steps_left_(max_steps), max_steps_(max_steps), limit_(limit) {}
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

  /// Throws LimitError past the limit on steps. Filling memory is counted here already; call it for any other work
  /// whose length the user's program chooses.
  void spend(std::size_t steps) {
    if (steps > steps_left_) refuse_steps();
    steps_left_ -= steps;
  }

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
  [[noreturn]] void refuse_steps() const;

  std::byte* next_ = nullptr;
  std::byte* end_ = nullptr;
  std::size_t steps_left_;
  std::size_t max_steps_;
  std::size_t reserved_ = 0;
  std::size_t limit_;
  std::vector<std::unique_ptr<std::byte, Release>> blocks_;
};

}  // namespace crosscheck::kcl
