#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "doc/value.h"

/// What a field most likely holds, going by its name and its schema. Each `choice` gives another value where the schema
/// leaves room for one.
namespace crosscheck::checks {

/// The schema's type or, if it has none, the one that the name suggests.
std::string_view type_for(const doc::Value& schema, std::string_view name);

std::string plausible_string(const doc::Value& schema, std::string_view name, std::size_t choice);
doc::Value plausible_number(const doc::Value& schema, std::string_view name, std::size_t choice);

/// What one item of the list `name` would be called.
std::string_view singular(std::string_view name);

}  // namespace crosscheck::checks
