#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "lsp/diagnostics.h"
#include "lsp/settings.h"
#include "lsp/snapshot.h"

namespace crosscheck::lsp {

/// Keeps the editor's diagnostics those of the latest snapshot.
///
/// The check that follows a change is offline, and runs only the jobs that the change can affect. A full check runs
/// every job, beside it and with the network. It publishes nothing, but hands its lineage to the next quick check.
class Checker {
 public:
  Checker(Settings settings, const Abilities& abilities, Client& client);
  ~Checker();
  Checker(const Checker&) = delete;
  Checker& operator=(const Checker&) = delete;

  /// Makes a new snapshot, which reads the disk anew, and stops the check of the last.
  void change(std::vector<Folder> folders, Buffers buffers);
  void check_fully(bool may_run_hooks);

  std::shared_ptr<const Snapshot> snapshot() const;

  /// Runs the task once the present snapshot has been checked or replaced, on the thread that checks.
  void after_check(std::function<void()> task) { quick_.post(std::move(task)); }

  /// For such a task: `asked`, or the latest if that has the same buffers, with each revision checked. Throws
  /// `RpcError` if the editor's text has changed since.
  std::shared_ptr<const Snapshot> checked(const Snapshot& asked);

  /// Nothing is published after this.
  void stop();
  bool wait_for_quick_check(Deadline deadline) { return quick_.wait_until_idle(deadline); }
  bool wait_for_full_check(Deadline deadline) { return full_.wait_until_idle(deadline); }

 private:
  /// The caller holds the lock, and must free the result only after it.
  std::shared_ptr<Snapshot> replace_snapshot(std::vector<Folder> folders, Buffers buffers);
  void post_quick_check();
  void run_quick_check();
  void run_full_check();
  std::function<void()> guarded(void (Checker::*run)());

  const Settings settings_;
  const Abilities abilities_;
  Client& client_;
  std::stop_source ending_;

  mutable std::mutex mutex_;
  std::map<fs::path, std::shared_ptr<Lineage>> lineages_;
  std::shared_ptr<Snapshot> snapshot_ = std::make_shared<Snapshot>();
  Board board_{client_};
  bool is_quick_check_waiting_ = false;
  bool is_full_check_waiting_ = false;
  bool may_run_hooks_ = false;
  int full_checks_ = 0;

  Worker quick_;
  Worker full_;
};

}  // namespace crosscheck::lsp
