#pragma once

// Each folder here is one libFuzzer target. Besides the sanitizers' reports, a finding is any exception other than
// `Error`, and any property that does not hold.

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "base/error.h"

namespace crosscheck::fuzz {

/// Defined by the target.
void try_input(std::string_view input);

inline void require(bool holds, const char* property) {
  if (holds) return;
  std::fprintf(stderr, "This does not hold: %s\n", property);
  std::abort();
}

/// Whether `action` ran to its end. It may refuse its input.
template <typename Action>
bool accepts(Action action) {
  try {
    action();
  } catch (const Error&) {
    return false;
  }
  return true;
}

}  // namespace crosscheck::fuzz
