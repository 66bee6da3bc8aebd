#pragma once

#include "checks/flux/api_table.h"
#include "doc/value.h"

namespace crosscheck::checks {

/// A CRD with just that version.
doc::Value crd_of(const FluxKind& kind);

}  // namespace crosscheck::checks
