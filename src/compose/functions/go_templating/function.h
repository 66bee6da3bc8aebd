#pragma once

#include <filesystem>

#include "compose/functions/go_templating/templates.h"
#include "compose/protocol.h"

namespace crosscheck::compose {

/// function-go-templating. Tells `report` which templates ran.
Response run_go_templating(const Request& request, const std::filesystem::path& composition_folder,
                           GoTemplates& templates, StepReport& report);

}  // namespace crosscheck::compose
