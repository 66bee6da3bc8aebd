#pragma once

#include <filesystem>

#include "compose/functions/kcl/programs.h"
#include "compose/protocol.h"
#include "compose/render.h"

namespace crosscheck::compose {

/// function-kcl, on our own engine. The code may read files under `root`. Tells `report` what code ran.
Response run_kcl(const Request& request, const KclStep& step, KclPrograms& programs, const std::filesystem::path& root,
                 const RenderInput& input, StepReport& report);

}  // namespace crosscheck::compose
