#pragma once

#include "flux/stage.h"

/// kustomize spends most of a small build on starting and on parsing Kubernetes' schemas. These say when that can be
/// saved with the same result. In doubt they say no.
namespace crosscheck::flux {

/// Whether a patch may merge into one of Kubernetes' own kinds, whose lists merge by key.
bool needs_builtin_schemas(const Staged& staged);

/// Whether it can be one of many in a run. kustomize mends references to renamed objects only at the end of a run and
/// across all of it, so nothing may be renamed.
bool can_share_a_run(const Staged& staged);

}  // namespace crosscheck::flux
