#include "kcl/eval/heap.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "kcl/eval/runtime_error.h"

namespace crosscheck::kcl {
namespace {

// Small enough that malloc reuses freed blocks instead of mapping new pages for each evaluation.
constexpr std::size_t kBlockBytes = std::size_t{64} << 10U;
constexpr std::size_t kBytesFilledPerStep = 32;

}  // namespace

void Heap::require(std::size_t count, std::size_t size) const {
  const std::size_t available = limit_ - std::min(limit_, reserved_);
  if (size != 0 && count > available / size) {
    throw LimitError(fmt::format("the program needs more than {} MiB of memory, which is the limit", limit_ >> 20U));
  }
}

void* Heap::allocate_block(std::size_t bytes) {
  const bool own_block = bytes > kBlockBytes / 4;
  const std::size_t size = own_block ? bytes : kBlockBytes;
  require(size);
  spend(size / kBytesFilledPerStep);
  std::unique_ptr<std::byte, Release> owner(static_cast<std::byte*>(::operator new(size)));
  std::byte* block = owner.get();
  blocks_.push_back(std::move(owner));
  reserved_ += size;
  if (!own_block) {
    next_ = block + bytes;
    end_ = block + size;
  }
  return block;
}

void Heap::refuse_steps() const {
  throw LimitError(fmt::format("the program takes more than {} steps, which is the limit", max_steps_));
}

std::string_view Heap::copy(std::string_view text) {
  if (text.empty()) return "";
  char* target = array<char>(text.size());
  std::memcpy(target, text.data(), text.size());
  return {target, text.size()};
}

}  // namespace crosscheck::kcl
