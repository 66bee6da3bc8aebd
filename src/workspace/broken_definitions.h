#pragma once

#include <string_view>
#include <vector>

#include "workspace/workspace.h"

namespace crosscheck::workspace {

/// The faults of files that do not parse, and whose text is that of an XRD for `kind`, or with none for any kind. An XR
/// of it would be rendered with no default and no check.
std::vector<const Omission*> broken_xrds(const Workspace& workspace, std::string_view kind = {});

/// The same for compositions.
std::vector<const Omission*> broken_compositions(const Workspace& workspace, std::string_view kind);

/// The fault for which `xr` has no XRD, or null.
const report::Finding* fault_of_xrd_for(const Workspace& workspace, const Document& xr);

}  // namespace crosscheck::workspace
