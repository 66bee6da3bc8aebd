#pragma once

#include <map>
#include <mutex>
#include <string>

#include "doc/json.h"
#include "lsp/rpc_error.h"

namespace crosscheck::lsp {

/// The requests that wait for their turn, which the editor may still cancel. Safe to share between threads.
class WaitingRequests {
 public:
  void add(const doc::Value& id) {
    const std::lock_guard lock(mutex_);
    is_cancelled_[doc::to_json(id)] = false;
  }

  void cancel(const doc::Value& id) {
    const std::lock_guard lock(mutex_);
    if (const auto waiting = is_cancelled_.find(doc::to_json(id)); waiting != is_cancelled_.end())
      waiting->second = true;
  }

  /// Throws `RpcError` if it was cancelled.
  void start(const doc::Value& id) {
    const std::lock_guard lock(mutex_);
    if (const auto waiting = is_cancelled_.extract(doc::to_json(id)); waiting && waiting.mapped())
      throw RpcError(RpcError::kCancelled, "the request was cancelled");
  }

 private:
  std::mutex mutex_;
  std::map<std::string, bool> is_cancelled_;
};

}  // namespace crosscheck::lsp
