#pragma once

#include <vector>

#include "validate/diff/base_tree.h"
#include "validate/diff/existing.h"
#include "validate/diff/result.h"
#include "validate/session.h"

namespace crosscheck::validate::diff {

/// The counterpart of `head` in `tree`, with the configuration that it had there. `config_file` is `--config`.
workspace::Workspace open_base(const BaseTree& tree, const workspace::Workspace& head, const fs::path& config_file,
                               Sources& sources);

/// Renders the XRs that `request` names on either side, and the `existing` ones, on both sides. The sessions share
/// their `Sources`. The waivers of `head` are applied. Throws `Error` if there is nothing to compare.
Result compare_revisions(const Session& base, const Session& head, const BaseTree& tree,
                         const workspace::Request& request, const std::vector<ExistingXr>& existing);

}  // namespace crosscheck::validate::diff
