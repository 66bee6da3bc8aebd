#pragma once

#include "analysis/options.h"
#include "schema/catalog.h"
#include "workspace/workspace.h"

namespace crosscheck::analysis {

/// Where the schemas of a repository come from, besides its own files. `workspace` must outlive the catalogue.
/// Throws `Error` for a malformed lock, or a malformed package in crosscheck.yaml.
schema::CatalogOptions catalog_options(const workspace::Workspace& workspace, const Options& options,
                                       const schema::ReleaseRange& crossplane);

/// At the top of the repository, beside its crosscheck.yaml.
std::filesystem::path lock_file_of(const workspace::Workspace& workspace);

}  // namespace crosscheck::analysis
