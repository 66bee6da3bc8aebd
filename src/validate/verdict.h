#pragma once

#include <functional>
#include <vector>

#include "report/report.h"
#include "validate/outcome.h"
#include "validate/session.h"

namespace crosscheck::validate {

/// May mark findings as waived, as a baseline does. It must keep their number and order.
using Excuse = std::function<void(report::Findings&)>;

/// Applies the waivers and `excuse`, then gives each example and each criterion its status.
report::Report judge(const Session& session, std::vector<Work> works, const Excuse& excuse);

}  // namespace crosscheck::validate
