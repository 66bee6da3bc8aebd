#pragma once

#include "doc/value.h"
#include "schema/catalog.h"

namespace crosscheck::checks {

/// Marks as safe the repairs of an XR's `verdict` that leave no doubt. The XRD is the repository's own and refuses the
/// XR as it is, so no working XR changes.
void mark_sure_repairs(const doc::Value& xr, const schema::Definition& definition, schema::Verdict& verdict);

/// The names of the fields that the map at `path` may have.
std::vector<std::string> fields_at(const schema::Definition& definition, const doc::Path& path);

}  // namespace crosscheck::checks
