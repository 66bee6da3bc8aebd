#pragma once

#include <string>
#include <vector>

#include "base/source.h"
#include "schema/packages.h"
#include "workspace/workspace.h"

namespace crosscheck::workspace {

/// The packages that a repository installs or depends on, in the order of their files: Provider and Configuration
/// objects, `crossplane.yaml`, project files and Helm values, with the rewrites of its ImageConfigs.
/// `files` are those that discovery read, since Helm values have no outline. `variables` are `NAME=VALUE`, and win
/// over the repository's own.
schema::PackagePlan find_provider_pins(const Workspace& workspace, const std::vector<FileId>& files,
                                       const std::vector<std::string>& variables);

/// The API groups of well-known providers that its YAML and KCL name, in order.
std::vector<std::string> provider_groups_named(const Workspace& workspace);

}  // namespace crosscheck::workspace
