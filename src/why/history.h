#pragma once

#include "checks/history/additions.h"
#include "checks/history/replay.h"

/// The traced render that every answer is read from.
namespace crosscheck::why {

using checks::history::final_state;
using checks::history::is_secret_field;
using checks::history::label_of;
using checks::history::Pass;
using checks::history::Replay;

}  // namespace crosscheck::why
