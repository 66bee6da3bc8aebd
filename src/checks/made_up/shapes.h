#pragma once

#include <span>
#include <vector>

#include "checks/made_up/values.h"
#include "checks/reads/step_reads.h"
#include "doc/value.h"

/// What a composition shows of the input that it expects.
namespace crosscheck::checks {

/// Adds the fields on `path` to `schema`, wherever it leaves the fields open. A field is required unless the read
/// allows for its absence. Returns whether it added one.
bool widen(doc::Value& schema, std::span<const doc::ReadStep> path, Read::By by);

/// The keys of its `map` transforms and the like.
Hints hints_in(const doc::Value& composition);

}  // namespace crosscheck::checks
