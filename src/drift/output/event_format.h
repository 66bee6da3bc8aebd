#pragma once

#include <string>
#include <string_view>

#include "drift/input/fleet.h"
#include "drift/output/writer.h"

namespace crosscheck::drift {

/// Empty for a resource that appears with nothing to report, unless the style is verbose.
std::string event_text(const FleetEvent& event, std::string_view time, const Style& style);

/// One line.
std::string event_json(const FleetEvent& event, std::string_view time);

}  // namespace crosscheck::drift
