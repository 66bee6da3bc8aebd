#pragma once

#include <memory>

#include "base/once_cache.h"

namespace crosscheck::compose {

class SandboxedFunction;

/// Whether the images of functions may run, and those that do. Copies share them, so one start serves both sides of a
/// diff and every round of a watch.
struct Sandboxes {
  /// Only the person who runs the command may say so.
  bool is_allowed = false;
  std::shared_ptr<OnceCache<std::shared_ptr<SandboxedFunction>>> running =
      std::make_shared<OnceCache<std::shared_ptr<SandboxedFunction>>>();
};

}  // namespace crosscheck::compose
