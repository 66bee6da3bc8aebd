#include "lsp/checker.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include "base/file_system.h"
#include "base/text.h"
#include "workspace/file_roles.h"

namespace crosscheck::lsp {
namespace {

// Another file's save must not run a command that is half typed.
bool has_unsaved_suite(const Buffers& buffers) {
  return std::any_of(buffers.begin(), buffers.end(), [](const auto& open) {
    const auto& [path, buffer] = open;
    if (!workspace::may_be_xprin_suite(path)) return false;
    try {
      return with_unix_line_ends(FileSystem().read_text(path)) != with_unix_line_ends(*buffer.text);
    } catch (const Error&) {
      return true;
    }
  });
}

}  // namespace

Checker::Checker(Settings settings, const Abilities& abilities, Client& client)
    : settings_(std::move(settings)), abilities_(abilities), client_(client) {}

Checker::~Checker() { stop(); }

void Checker::stop() {
  const std::lock_guard lock(mutex_);
  ending_.request_stop();
  snapshot_->freshness.request_stop();
}

std::shared_ptr<const Snapshot> Checker::snapshot() const {
  const std::lock_guard lock(mutex_);
  return snapshot_;
}

std::shared_ptr<Snapshot> Checker::replace_snapshot(std::vector<Folder> folders, Buffers buffers) {
  auto next = std::make_shared<Snapshot>();
  next->abilities = abilities_;
  next->store = snapshot_store(buffers);
  next->buffers = std::move(buffers);
  next->folders = std::move(folders);
  analysis::Options options = settings_.options;
  options.offline = true;
  options.on_notice = [](std::string_view /*notice*/) {};
  std::map<fs::path, std::shared_ptr<Lineage>> lineages;
  for (const Folder& folder : next->folders) {
    std::shared_ptr<Lineage> lineage = lineages_[folder.real];
    if (!lineage || lineage->is_worn()) lineage = std::make_shared<Lineage>(*settings_.files);
    next->revisions.push_back(std::make_unique<Revision>(folder.real, lineage, next->store, options));
    lineages[folder.real] = std::move(lineage);
  }
  lineages_ = std::move(lineages);
  snapshot_->freshness.request_stop();
  if (ending_.stop_requested()) next->freshness.request_stop();
  return std::exchange(snapshot_, std::move(next));
}

void Checker::change(std::vector<Folder> folders, Buffers buffers) {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Snapshot> former = replace_snapshot(std::move(folders), std::move(buffers));
  lock.unlock();
  // Before the former is freed, which takes a while.
  post_quick_check();
}

std::function<void()> Checker::guarded(void (Checker::*run)()) {
  return [this, run] {
    try {
      (this->*run)();
    } catch (const std::exception& error) {
      client_.show(fmt::format("the check failed: {}", error.what()), 1);
    }
  };
}

void Checker::post_quick_check() {
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(is_quick_check_waiting_, true)) return;
  }
  quick_.post(guarded(&Checker::run_quick_check));
}

void Checker::run_quick_check() {
  std::unique_lock lock(mutex_);
  is_quick_check_waiting_ = false;
  const std::shared_ptr<Snapshot> snapshot = snapshot_;
  lock.unlock();
  std::vector<Diagnostic> all;
  for (const std::unique_ptr<Revision>& revision : snapshot->revisions) {
    if (revision->check({snapshot->freshness.get_token()}, settings_.baseline) == nullptr) return;
    for (Diagnostic& diagnostic : diagnostics_of(*snapshot, *revision)) all.push_back(std::move(diagnostic));
  }
  // Under the lock, so that no change can come between the question and the messages.
  const std::lock_guard publishing(mutex_);
  if (!snapshot->freshness.stop_requested()) board_.show(all, snapshot->buffers);
}

std::shared_ptr<const Snapshot> Checker::checked(const Snapshot& asked) {
  // A full check or a change on disk replaces the snapshot too, and the editor would not know to ask again.
  for (;;) {
    std::unique_lock lock(mutex_);
    std::shared_ptr<Snapshot> latest = snapshot_;
    lock.unlock();
    if (latest->buffers != asked.buffers || ending_.stop_requested())
      throw RpcError(RpcError::kContentModified, "the text has changed");
    const auto check = [&](const std::unique_ptr<Revision>& revision) {
      return revision->check({latest->freshness.get_token()}, settings_.baseline) != nullptr;
    };
    if (std::all_of(latest->revisions.begin(), latest->revisions.end(), check)) return latest;
  }
}

void Checker::check_fully(bool may_run_hooks) {
  {
    const std::lock_guard lock(mutex_);
    may_run_hooks_ |= may_run_hooks && settings_.allow_hooks;
    if (std::exchange(is_full_check_waiting_, true)) return;
  }
  full_.post(guarded(&Checker::run_full_check));
}

void Checker::run_full_check() {
  std::unique_lock lock(mutex_);
  is_full_check_waiting_ = false;
  const validate::Editing editing{ending_.get_token(),
                                  std::exchange(may_run_hooks_, false) && !has_unsaved_suite(snapshot_->buffers)};
  const std::vector<Folder> folders = snapshot_->folders;
  const std::shared_ptr<const FileStore> store = snapshot_store(snapshot_->buffers);
  Progress progress(client_, abilities_, fmt::format("crosscheck/{}", ++full_checks_));
  lock.unlock();

  analysis::Options options = settings_.options;
  options.on_notice = [&progress](std::string_view notice) { progress.tell(notice); };
  std::map<fs::path, std::shared_ptr<Lineage>> fresh;
  for (const Folder& folder : folders) {
    const auto lineage = fresh[folder.real] = std::make_shared<Lineage>(*settings_.files);
    if (Revision(folder.real, lineage, store, options).check(editing, settings_.baseline) == nullptr) return;
  }

  lock.lock();
  for (auto& [folder, lineage] : fresh) std::swap(lineages_[folder], lineage);
  const std::shared_ptr<Snapshot> former = replace_snapshot(snapshot_->folders, snapshot_->buffers);
  lock.unlock();
  post_quick_check();
}

}  // namespace crosscheck::lsp
