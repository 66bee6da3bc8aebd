#pragma once

#include "doc/value.h"
#include "schema/engine/collector.h"

namespace crosscheck::schema {

/// The commonest of the checks that the API server makes in Go, beyond a kind's schema. docs/schemas.md lists them.
/// `object` must already fit its schema.
void check_builtin_kind(const doc::Value& object, Collector& out);

}  // namespace crosscheck::schema
