#pragma once

#include <string_view>

#include "compose/render.h"

namespace crosscheck::compose {

/// The render as it stood once a step had run: the XR, the resources and the context as that step returned them, before
/// Crossplane adds anything but each resource's key. What later steps did or failed to do is left out. A render that
/// failed before then is returned as it is. Throws `Error` if `composition` has no such step.
RenderResult after_step(RenderResult result, std::string_view step, const doc::Value& composition);

}  // namespace crosscheck::compose
