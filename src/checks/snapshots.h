#pragma once

#include <vector>

#include "analysis/composed.h"
#include "analysis/render_tree.h"
#include "base/file_system.h"
#include "checks/work.h"

namespace crosscheck::checks {

struct SnapshotOptions {
  fs::path folder;  ///< Empty for no snapshots.
  bool update = false;
  /// The targets are all that the repository has, so any other snapshot is stale.
  bool is_complete = false;
};

/// A name that is safe as part of a file's, on any system.
std::string as_file_name(std::string name);

/// Compares what an XR composes with the snapshot in `file`, or rewrites that.
report::Findings check_snapshot(const analysis::Analysis& analysis, const analysis::Composed& composed,
                                const fs::path& file, bool update);

/// The snapshots of `targets`.
class Snapshots {
 public:
  Snapshots(const analysis::Analysis& analysis, const std::vector<workspace::Target>& targets, SnapshotOptions options);

  /// Compares what one target composes with its snapshot, by field, or rewrites the snapshot. A secret is stored as
  /// a fingerprint. Throws `Error` if a snapshot cannot be written.
  Work check(std::size_t target, const analysis::RenderTree& tree) const;

  /// The snapshots of no target. They are stale only if every target renders.
  std::vector<fs::path> stale_files() const;
  Work report_stale() const;

 private:
  const analysis::Analysis& analysis_;
  SnapshotOptions options_;
  std::vector<fs::path> files_;
};

}  // namespace crosscheck::checks
