#pragma once

#include <string>

#include "assist/spot.h"

namespace crosscheck::assist {

/// Markdown that gives what is watched in the settled render of each example, without secrets. Empty if there is no
/// example.
std::string values_in_examples(const analysis::Analysis& analysis, const Watch& watch);

}  // namespace crosscheck::assist
