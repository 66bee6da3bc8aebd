#pragma once

// What RE2's work counts towards a language's limit on steps. RE2 is linear in the text, but the factor is the size
// of the compiled pattern, which a short text such as `.{999}` makes large.

#include <algorithm>
#include <cstddef>

namespace crosscheck {

/// `pattern` is an RE2. It is a parameter so that this layer need not link RE2.
template <typename Pattern>
std::size_t steps_to_compile(const Pattern& pattern) {
  constexpr std::size_t kStepsPerPattern = 200;
  constexpr std::size_t kStepsPerPart = 8;
  constexpr std::size_t kInstructionsBeforeGivingUp = 500'000;
  const std::size_t instructions = pattern.error_code() == Pattern::ErrorPatternTooLarge
                                       ? kInstructionsBeforeGivingUp
                                       : static_cast<std::size_t>(std::max(pattern.ProgramSize(), 0));
  return kStepsPerPattern + (pattern.pattern().size() + instructions) * kStepsPerPart;
}

/// For one pass over a text.
template <typename Pattern>
std::size_t steps_to_search(const Pattern& pattern, std::size_t text_size) {
  constexpr std::size_t kTransitionsPerStep = 8;
  const auto instructions = static_cast<std::size_t>(std::max(pattern.ProgramSize(), 0));
  return text_size * std::min(instructions, text_size) / kTransitionsPerStep;
}

}  // namespace crosscheck
