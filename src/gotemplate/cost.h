#pragma once

// What work counts towards kMaxSteps. A step stands for about the time of one action, or 64 bytes of memory.

#include <cstddef>
#include <span>
#include <string_view>

#include "gotemplate/value.h"

namespace crosscheck::gotemplate {

inline constexpr std::size_t kBytesCopiedPerStep = 32;
/// For text that is read or written one character or one value at a time.
inline constexpr std::size_t kBytesProcessedPerStep = 8;

/// The price of one call, in two parts so that a call that is too dear does not start.
class CallCost {
 public:
  CallCost(std::string_view function, std::span<const Value> arguments);

  std::size_t of_arguments() const { return of_arguments_; }
  std::size_t of_result(const Value& result) const;

 private:
  std::size_t bytes_per_step_ = kBytesCopiedPerStep;
  std::size_t of_arguments_ = 0;
};

}  // namespace crosscheck::gotemplate
