#pragma once

#include "analysis/analysis.h"
#include "policy/audit.h"

namespace crosscheck::checks {

/// The policy of one render. A ServiceAccount that the repository holds counts as existing.
policy::Audit audit_render(const analysis::Analysis& analysis, const doc::List& objects);

}  // namespace crosscheck::checks
