#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace crosscheck::kcl::ast {

/// A bump allocator for syntax trees. What it hands out stays in place until the arena dies, even
/// if the arena is moved. No destructor is run.
class Arena {
 public:
  template <typename T>
  T* make() {
    static_assert(std::is_trivially_destructible_v<T>);
    return new (allocate(sizeof(T), alignof(T))) T();
  }

  template <typename T>
  std::span<const T> copy(std::span<const T> items) {
    static_assert(std::is_trivially_destructible_v<T>);
    if (items.empty()) return {};
    T* first = static_cast<T*>(allocate(items.size_bytes(), alignof(T)));
    std::uninitialized_copy(items.begin(), items.end(), first);
    return {first, items.size()};
  }

  template <typename T>
  std::span<const T> copy(const std::vector<T>& items) {
    return copy(std::span<const T>(items));
  }

  std::string_view copy_text(std::string_view text);

 private:
  void* allocate(std::size_t size, std::size_t alignment);

  struct FreePage {
    void operator()(void* page) const { ::operator delete(page); }
  };

  std::vector<std::unique_ptr<void, FreePage>> pages_;
  void* next_ = nullptr;
  std::size_t left_ = 0;
};

}  // namespace crosscheck::kcl::ast
