#pragma once

#include <functional>

#include "report/report.h"
#include "validate/outcome.h"

namespace crosscheck::validate {

/// May mark findings as waived, as a baseline does. It must keep their number and order.
using Excuse = std::function<void(report::Findings&)>;

/// Settles what depends on facts, applies `excuse`, then gives each example and each criterion its status.
report::Report judge(Evidence evidence, const Sources& sources, const Excuse& excuse);

/// The same for one shard of several. What the others may yet settle is left out, so it fails only if the whole would.
report::Report judge_part(Evidence evidence, const Sources& sources, const Excuse& excuse);

}  // namespace crosscheck::validate
