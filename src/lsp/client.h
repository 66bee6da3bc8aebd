#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>

#include "doc/value.h"
#include "lsp/positions.h"
#include "lsp/rpc_error.h"
#include "lsp/worker.h"

namespace crosscheck::lsp {

/// What an editor has said that it can do. With nothing said, it still gets diagnostics and answers.
struct Abilities {
  Encoding encoding = Encoding::kUtf16;
  bool shows_progress = false;
  bool watches_files = false;
  bool takes_versioned_edits = false;
  bool creates_files = false;
  bool shows_markdown_in_hover = false;
  bool shows_markdown_in_completion = false;

  static Abilities of(const doc::Value& capabilities);
};

/// The way to the editor. Nobody waits for it to read. Safe to share between threads.
class Client {
 public:
  /// Takes the bytes of one message, always on the same thread. It must not throw.
  using Write = std::function<void(std::string_view)>;

  explicit Client(Write write) : write_(std::move(write)) {}

  void answer(const doc::Value& id, doc::Value result);
  void refuse(const doc::Value& id, const RpcError& error);
  void notify(std::string_view method, doc::Value params);
  /// Its answer is of no use to us.
  void request(std::string_view method, doc::Value params);

  void log(std::string_view message);
  /// For what has no place in a file.
  void show(std::string_view message, int severity);

  bool wait_until_sent(Deadline deadline) { return outbox_.wait_until_idle(deadline); }

 private:
  void send(doc::Value message);

  Write write_;
  std::atomic<int> requests_ = 0;
  Worker outbox_;
};

/// One stretch of background work. It appears with its first step, and ends with its life. Safe to share between
/// threads.
class Progress {
 public:
  Progress(Client& client, const Abilities& abilities, std::string token)
      : client_(client), is_shown_(abilities.shows_progress), token_(std::move(token)) {}
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void tell(std::string_view step);

 private:
  void report(doc::Value value);

  Client& client_;
  bool is_shown_;
  std::string token_;
  std::mutex mutex_;
  bool has_begun_ = false;
};

}  // namespace crosscheck::lsp
