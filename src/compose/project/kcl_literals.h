#pragma once

#include <string>
#include <string_view>

#include "doc/value.h"

/// Text from a schema, as KCL that means only that text.
namespace crosscheck::compose {

/// An expression on one line.
std::string kcl_literal(const doc::Value& value);

/// Whether an expression can refer to an attribute of this name.
bool is_kcl_identifier(std::string_view name);

/// An attribute's name as a schema declares it. It may be a keyword, or need quotes. Throws `Error` if it cannot be
/// written.
std::string kcl_attribute(std::string_view name);

}  // namespace crosscheck::compose
