#include "base/footprint.h"

#include <utility>
#include <vector>

namespace crosscheck {
namespace {

constinit thread_local Recording* current_recording = nullptr;

}  // namespace

std::set<Access> all_accesses(const Footprint& whole) {
  std::set<Access> accesses;
  std::set<const Footprint*> seen;
  for (std::vector<const Footprint*> pending = {&whole}; !pending.empty();) {
    const Footprint* next = pending.back();
    pending.pop_back();
    accesses.insert(next->accesses.begin(), next->accesses.end());
    for (const std::shared_ptr<const Footprint>& part : next->parts) {
      if (seen.insert(part.get()).second) pending.push_back(part.get());
    }
  }
  return accesses;
}

Recording::Pause::Pause() : paused_(std::exchange(current_recording, nullptr)) {}

Recording::Pause::~Pause() { current_recording = paused_; }

Recording::Recording() : outer_(std::exchange(current_recording, this)) {}

Recording::~Recording() {
  current_recording = outer_;
  note(footprint_);
}

Recording* Recording::current() { return current_recording; }

void Recording::join(Recording* recording) { current_recording = recording; }

void Recording::note(Access::Kind kind, const fs::path& path, NameFilter wanted) {
  if (current_recording == nullptr) return;
  Access access{kind, fs::absolute(path.empty() ? "." : path).native(), wanted};
  const std::lock_guard lock(current_recording->mutex_);
  current_recording->footprint_->accesses.insert(std::move(access));
}

void Recording::note(const std::shared_ptr<const Footprint>& part) {
  if (current_recording == nullptr || !part || (part->accesses.empty() && part->parts.empty())) return;
  const std::lock_guard lock(current_recording->mutex_);
  current_recording->footprint_->parts.insert(part);
}

}  // namespace crosscheck
