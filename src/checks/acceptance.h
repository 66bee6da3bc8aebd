#pragma once

#include "base/source.h"
#include "checks/work.h"
#include "workspace/config.h"

namespace crosscheck::checks {

bool is_accepted(const workspace::Config& config, const Sources& sources, const std::vector<Unseen>& causes);

/// Marks an unchecked outcome if the configuration accepts its every cause, and waives the findings that say so.
void accept_unchecked(const workspace::Config& config, const Sources& sources, Outcome& outcome);

}  // namespace crosscheck::checks
