#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string_view>

#include "lsp/settings.h"

namespace crosscheck::lsp {

/// `crosscheck lsp`, apart from its streams. One thread gives it what the editor sends; the work is done on others.
class Server {
 public:
  /// `write` is given each message for the editor, on a thread of the server. It must not throw.
  Server(Settings settings, std::string_view version, std::function<void(std::string_view)> write);
  /// Waits for the work under way, which may be a download.
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  /// Any piece of the stream. Returns false once the editor has said `exit`.
  bool receive(std::string_view bytes);

  /// Whether all work had ended within that time, with its messages written.
  bool wait_until_idle(std::chrono::milliseconds patience);

  /// Answers what was asked, and stops the checks. Returns whether nothing is left under way after a short while.
  bool finish();

  /// 0 after a `shutdown`, and otherwise 1, as the protocol has it.
  int exit_status() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace crosscheck::lsp
