#pragma once

#include "schema/builtin/kinds.h"
#include "schema/catalog.h"
#include "schema/definition.h"

namespace crosscheck::schema {

/// Takes `object` through the API server's steps for a create or update of its kind.
/// What cannot be evaluated, a malformed schema included, gives a `kUnchecked` violation.
Violations admit(const doc::Value& object, const Definition& definition, const BuiltinKinds& builtins,
                 const CheckOptions& options);

}  // namespace crosscheck::schema
