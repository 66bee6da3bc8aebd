#pragma once

#include <string_view>

#include "cel/ast.h"
#include "cel/cel.h"

namespace crosscheck::cel {

/// The tree of `source`, with macros expanded. Throws `SourceFault`.
Node parse(std::string_view source, Dialect dialect);

}  // namespace crosscheck::cel
