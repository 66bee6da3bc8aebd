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

/// Compares what each target composes with its snapshot, by field, or rewrites the snapshot. Secrets are masked in
/// both. Throws `Error` if a snapshot cannot be written.
Work check_snapshots(const Session& session, const std::vector<workspace::Target>& targets,
                     const SnapshotOptions& options);

}  // namespace crosscheck::validate::diff
