#pragma once

#include "analysis/render_tree.h"

namespace crosscheck::checks {

/// The errors that the schemas at hand find in what a tree composes, worded as `check_render` words them. Unless
/// `is_settled`, the tree is one reconcile, and a later one may still set what is missing.
report::Findings schema_errors_in(const analysis::Analysis& analysis, const analysis::RenderTree& tree,
                                  bool is_settled);

}  // namespace crosscheck::checks
