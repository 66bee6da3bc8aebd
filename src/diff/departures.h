#pragma once

#include <map>
#include <string>

#include "diff/inventory.h"
#include "diff/result.h"

namespace crosscheck::diff {

/// What becomes of an object that its unit no longer applies, or that goes with another.
struct Departure {
  /// `kPruned`, `kOrphaned`, `kMoved` or `kHeld`.
  Fate fate = Fate::kPruned;
  /// As it was.
  Applied applied;
  std::string cause;
  /// For a move: its old owner may delete it before the new one has taken it over.
  bool is_at_risk = false;
};

/// Follows each deletion down, as Flux, Helm and the API server would.
std::map<checks::ObjectId, Departure> find_departures(const Inventory& before, const Inventory& after);

}  // namespace crosscheck::diff
