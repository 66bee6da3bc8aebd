#pragma once

#include "cel/ast.h"
#include "cel/cel.h"

namespace crosscheck::cel {

/// Rewrites `call` in place if it is a macro such as `has` or `all`. Throws `SourceFault` on a malformed one.
void expand_macro(Node& call, Dialect dialect);

}  // namespace crosscheck::cel
