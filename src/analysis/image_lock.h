#pragma once

#include <vector>

#include "analysis/options.h"
#include "packages/lock.h"
#include "workspace/workspace.h"

namespace crosscheck::analysis {

/// The lock's section for the images of functions. Empty where none may run.
packages::Releases locked_images(const workspace::Workspace& workspace, const Options& options);

/// Makes that section anew, and returns why some could not be had. What is locked stays as it is, unless `update`.
std::vector<Error> lock_images(const workspace::Workspace& workspace, const Options& options, bool update,
                               packages::Lock& lock);

}  // namespace crosscheck::analysis
