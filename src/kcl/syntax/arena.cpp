#include "kcl/syntax/arena.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

namespace crosscheck::kcl::ast {

std::string_view Arena::copy_text(std::string_view text) {
  const std::span<const char> copied = copy(std::span<const char>(text));
  return {copied.data(), copied.size()};
}

void* Arena::allocate(std::size_t size, std::size_t alignment) {
  if (std::align(alignment, size, next_, left_) == nullptr) {
    // Pages double, so that a package of many small files stays small.
    constexpr std::size_t kFirstPageSize = 4096;
    constexpr std::size_t kMaxDoublings = 6;
    left_ = std::max(size, kFirstPageSize << std::min(pages_.size(), kMaxDoublings));
    std::unique_ptr<void, FreePage> page(::operator new(left_));
    next_ = page.get();
    pages_.push_back(std::move(page));
  }
  void* result = next_;
  next_ = static_cast<std::byte*>(next_) + size;
  left_ -= size;
  return result;
}

}  // namespace crosscheck::kcl::ast
