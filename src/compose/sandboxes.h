#pragma once

#include <memory>

namespace crosscheck::compose {

class RunningFunctions;

std::shared_ptr<RunningFunctions> make_running_functions();

/// Whether the native code of functions may run, and those that do. Copies share them, so one start serves both sides
/// of a diff and every round of a watch.
struct Sandboxes {
  /// Only the person who runs the command may say so.
  bool is_allowed = false;
  std::shared_ptr<RunningFunctions> running = make_running_functions();
};

}  // namespace crosscheck::compose
