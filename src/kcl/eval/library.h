#pragma once

// What the evaluator needs from the standard library. kcl/stdlib and kcl/output define these.
// Names are looked up once, when a program is compiled; the results must live for ever.

#include <optional>
#include <string>
#include <string_view>

#include "kcl/eval/native.h"
#include "kcl/eval/value.h"
#include "kcl/version.h"

namespace crosscheck::kcl {

/// Each is null when that version has no such function.
const NativeFunction* find_builtin(std::string_view name, Version version);
const NativeFunction* find_string_method(std::string_view name, Version version);
const NativeFunction* find_module_function(std::string_view module, std::string_view name, Version version);
/// A module's member that is not a function, such as `units.Ki`.
std::optional<Value> find_module_constant(std::string_view module, std::string_view name, Version version);

/// What `"${value}"`, `"${value: #json}"` and `"${value: #yaml}"` insert.
std::string interpolated_text(Value value, Version version);
std::string interpolated_json(Value value, Version version);
std::string interpolated_yaml(Value value, Version version);

}  // namespace crosscheck::kcl
