#pragma once

#include "base/source.h"
#include "checks/work.h"
#include "workspace/config.h"

namespace crosscheck::validate {

/// Marks each unchecked outcome of which the configuration accepts every cause, and waives the findings that say so.
void accept_unchecked(const workspace::Config& config, const Sources& sources, checks::Work& work);

}  // namespace crosscheck::validate
