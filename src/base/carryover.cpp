#include "base/carryover.h"

#include <utility>

namespace crosscheck {
namespace {

constinit thread_local Carryover* current_carryover = nullptr;

}  // namespace

Carryover::Use::Use(Carryover* carryover) : outer_(std::exchange(current_carryover, carryover)) {}

Carryover::Use::~Use() { current_carryover = outer_; }

Carryover* Carryover::current() { return current_carryover; }

std::shared_ptr<const void> Carryover::find(const Key& key) const {
  const std::lock_guard lock(mutex_);
  const auto slot = slots_.find(key.slot);
  if (slot == slots_.end() || slot->second.version != key.version) return nullptr;
  const auto item = slot->second.items.find(key.item);
  return item == slot->second.items.end() ? nullptr : item->second;
}

std::shared_ptr<const void> Carryover::keep(const Key& key, std::shared_ptr<const void> result) {
  // Declared first, so that it is freed after the lock is.
  Slot former;
  const std::lock_guard lock(mutex_);
  Slot& slot = slots_[key.slot];
  if (slot.version != key.version) former = std::exchange(slot, {key.version});
  std::shared_ptr<const void>& kept = slot.items[key.item];
  if (!kept) kept = std::move(result);
  return kept;
}

}  // namespace crosscheck
