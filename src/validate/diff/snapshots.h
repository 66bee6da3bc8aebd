#pragma once

#include <vector>

#include "base/files.h"
#include "validate/outcome.h"
#include "validate/session.h"

namespace crosscheck::validate::diff {

struct SnapshotOptions {
  fs::path folder;  ///< Empty for no snapshots.
  bool update = false;
  /// The targets are all that the repository has, so any other snapshot is stale.
  bool is_complete = false;
};

/// The snapshots of `targets`, which must outlive it.
class Snapshots {
 public:
  Snapshots(const Session& session, const std::vector<workspace::Target>& targets, SnapshotOptions options);

  /// Compares what one target composes with its snapshot, by field, or rewrites the snapshot. Secrets are masked in
  /// both. Throws `Error` if a snapshot cannot be written.
  Work check(std::size_t target) const;

  /// The snapshots of no target. They are stale only if every target renders.
  std::vector<fs::path> stale_files() const;
  Work report_stale() const;

 private:
  const Session& session_;
  const std::vector<workspace::Target>& targets_;
  SnapshotOptions options_;
  std::vector<fs::path> files_;
};

}  // namespace crosscheck::validate::diff
