#pragma once

#include <vector>

#include "schema/catalog.h"
#include "validate/diff/rendering.h"
#include "validate/diff/result.h"

namespace crosscheck::validate::diff {

/// What happens to the resources of one XR. What that destroys is added to `findings`.
std::vector<ResourceChange> compare_resources(const Rendering& before, const Rendering& after,
                                              const schema::Catalog& catalog, report::Findings& findings);

}  // namespace crosscheck::validate::diff
