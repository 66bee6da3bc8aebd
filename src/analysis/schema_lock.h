#pragma once

#include <vector>

#include "analysis/options.h"
#include "base/error.h"
#include "packages/lock.h"
#include "workspace/workspace.h"

namespace crosscheck::analysis {

struct LockedSchemas {
  /// The repository's lock, with its section for schemas made anew.
  packages::Lock lock;
  /// For each package that could not be had. What the lock said of it stays.
  std::vector<Error> failures;
};

/// Fetches the packages that the repository names, their dependencies, and the guesses for the providers that it uses
/// and does not name. What is locked stays as it is, unless `update`.
LockedSchemas lock_schemas(const workspace::Workspace& workspace, const Options& options, bool update);

}  // namespace crosscheck::analysis
