#pragma once

#include "analysis/options.h"
#include "schema/catalog.h"
#include "workspace/workspace.h"

namespace crosscheck::analysis {

/// Where the schemas of a repository come from, besides its own files. `workspace` must outlive the catalogue.
schema::CatalogOptions catalog_options(const workspace::Workspace& workspace, const Options& options,
                                       const schema::ReleaseRange& crossplane);

}  // namespace crosscheck::analysis
