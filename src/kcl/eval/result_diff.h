#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/source.h"
#include "kcl/eval/evaluate.h"

namespace crosscheck::kcl::eval {

struct Difference {
  enum class Kind : std::uint8_t { kRepeated, kAdded, kLost, kChanged, kFailure };

  Kind kind = Kind::kChanged;
  /// As in `Bucket "logs" appears twice in items`.
  std::string description;
  /// Where the item or entry was put in.
  Origin origin;
};

/// How the printed part of `actual` departs from that of `expected`, which must not have failed. Key order is ignored.
std::vector<Difference> differences(const Evaluation& actual, const Evaluation& expected);

}  // namespace crosscheck::kcl::eval
