#pragma once

#include <cstddef>

#include "kcl/eval/heap.h"
#include "kcl/eval/value.h"

namespace crosscheck::kcl {

/// The largest text or document that may be made from one value. A value can hold one list many times over, so its
/// own size is no bound.
inline constexpr std::size_t kMaxOutputBytes = std::size_t{64} << 20U;
/// What each part of a value counts towards kMaxOutputBytes, besides its text.
inline constexpr std::size_t kOutputBytesPerValue = 32;

[[noreturn]] void refuse_vast_output();

/// Throws LimitError when `bytes` is past kMaxOutputBytes.
inline void check_output_size(std::size_t bytes) {
  if (bytes > kMaxOutputBytes) refuse_vast_output();
}

/// Pays the steps for writing out `value`, before that starts. Throws LimitError for a value that is cyclic, or vast
/// once its shared parts are repeated.
void pay_for_output(Heap& heap, const Value& value);

/// The size of `value` as kMaxOutputBytes counts it, plus `bytes`. Throws as `pay_for_output` does.
std::size_t output_size(const Value& value, std::size_t bytes = 0);

}  // namespace crosscheck::kcl
