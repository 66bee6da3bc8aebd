#pragma once

#include <stop_token>

#include "analysis/analysis.h"
#include "base/shard.h"
#include "checks/snapshots.h"
#include "validate/changes.h"
#include "validate/evidence.h"
#include "validate/memory.h"

namespace crosscheck::validate {

/// How many XRs `--changed-since` generates for each composition.
inline constexpr std::size_t kRunsForChangedCode = 1024;

struct Gathering {
  /// Rewrite the files that are not formatted, then check them.
  bool fix = false;
  checks::SnapshotOptions snapshots;
  /// Where to write the XRs that are made up; empty for nowhere.
  std::filesystem::path save_examples;
  bool allow_hooks = false;
  Shard shard;
  /// The evidence is to be written into a shard's report.
  bool is_recorded = false;
  /// If set, work that they do not affect is marked so, and the new lines are explored too.
  const Changes* changes = nullptr;
  /// If set, it stands in for the jobs that it can, and is told of the others.
  Recall* recall = nullptr;
  std::stop_token stop;
};

/// What `gather` throws when it is asked to stop.
struct Stopped {};

/// The four stages over `scope`, or one shard's jobs of them.
Evidence gather(const analysis::Analysis& analysis, const workspace::Scope& scope, const Gathering& how);

}  // namespace crosscheck::validate
