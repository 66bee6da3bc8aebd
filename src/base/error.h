#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "base/source.h"

namespace crosscheck {

/// Another place that explains a fault: a caller, a first definition, where a value came from.
struct Related {
  /// For the places that a later stage looks for.
  enum class Role : std::uint8_t { kOther, kCopy, kTest, kUnfinishedWaiver };

  Origin origin;
  std::string message;
  Role role = Role::kOther;
};

/// Puts `text` in place of `former`, which stands at `origin`. It applies only where the file has just that there.
struct Edit {
  Origin origin;
  std::string former;
  std::string text;
};

/// One way to mend a fault, as edits that belong together.
struct Repair {
  std::string title;
  std::vector<Edit> edits;
  /// There is no doubt that the author meant this, so it may be applied unseen.
  bool is_safe = false;
  /// It puts one name in place of another.
  bool is_renaming = false;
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
  std::vector<Repair> repairs;
};

}  // namespace crosscheck
