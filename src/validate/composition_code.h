#pragma once

#include "validate/outcome.h"
#include "validate/session.h"

namespace crosscheck::validate {

/// Checks the KCL of a composition without running it: the lint rules for inline code, and
/// `kcl/unknown-xr-field` for each field of the XR that it reads and the XRD lacks.
Work check_composition_code(const Session& session, const workspace::Document& composition);

}  // namespace crosscheck::validate
