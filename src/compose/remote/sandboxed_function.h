#pragma once

#include <deque>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>

#include "compose/protocol.h"
#include "compose/render.h"
#include "net/sandbox.h"

namespace crosscheck::compose {

/// For a function that cannot run here, unless its fault has a fix of its own.
inline constexpr const char* kMendOrRunIt = "mend that, or run it yourself and pass --function";

inline std::string remedy_for(const Error& obstacle) { return obstacle.fix.empty() ? kMendOrRunIt : obstacle.fix; }

/// The native code of a function, as one revision has it.
struct NativeCode {
  /// Completes "the function".
  std::string label;
  /// The same for the same code.
  std::string version;
  /// Downloads or builds it. Throws `Unchecked` if that cannot be done here, and another `Error` if it is at fault.
  std::function<net::Confined()> prepare;
};

/// Calls the code in a sandbox, which starts on first use and again after a crash. What keeps it from running is
/// remembered as long as the result, so each revision makes its own. Safe to call from any thread.
Function in_sandbox(NativeCode code, const RendererOptions& options);

class SandboxedFunction;

/// What outlasts a revision. Safe to share between threads.
class RunningFunctions {
 public:
  /// The server of an older version stops once nobody holds it.
  std::shared_ptr<SandboxedFunction> server_of(const NativeCode& code);

  /// Builds take turns: each uses every core, and most of their work is shared.
  std::mutex building;

 private:
  std::mutex mutex_;
  std::map<std::string, std::deque<std::pair<std::string, std::shared_ptr<SandboxedFunction>>>> versions_by_label_;
};

}  // namespace crosscheck::compose
