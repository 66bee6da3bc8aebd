#pragma once

#include <cstdint>
#include <optional>

#include "kcl/syntax/ast.h"

namespace crosscheck::kcl::format {

/// The offset in `before` of the first node or comment that `after` does not have in the same place, or
/// nothing if the two differ only in layout.
std::optional<std::uint32_t> first_difference(const ast::Module& before, const ast::Module& after);

}  // namespace crosscheck::kcl::format
