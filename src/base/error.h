#pragma once

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "base/source.h"

namespace crosscheck {

/// Another place that explains a fault: a caller, a first definition, where a value came from.
struct Related {
  Origin origin;
  std::string message;
};

/// The one exception of the library. Stages catch it and return a finding; one that reaches `main`
/// is printed with its source line, and the exit status is 2.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, Origin where = {}, std::string how_to_fix = {})
      : std::runtime_error(message), origin(where), fix(std::move(how_to_fix)) {}

  Origin origin;
  std::string fix;               ///< What to do about it; may be empty.
  std::vector<Related> related;  ///< For a call stack, innermost first.
};

}  // namespace crosscheck
