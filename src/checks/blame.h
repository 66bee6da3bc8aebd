#pragma once

#include "analysis/analysis.h"
#include "analysis/render_tree.h"
#include "report/finding.h"

namespace crosscheck::checks {

/// Points a finding on the render of `xr` at the line to edit, which may be in the XR or within a patch, and words the
/// advice on a value's type for the language that wrote the value.
void blame(const analysis::Analysis& analysis, const analysis::RenderTree& tree, const workspace::Document& xr,
           bool is_example, report::Finding& finding);

}  // namespace crosscheck::checks
