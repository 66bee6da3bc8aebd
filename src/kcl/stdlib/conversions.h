#pragma once

// The built-ins that turn a value of one type into another.

#include "kcl/eval/native.h"

namespace crosscheck::kcl::stdlib {

Value convert_to_int(Call& call);
Value convert_to_dict(Call& call);
/// `float(value)`.
double convert_to_float(const Call& call, Value value);
/// `option(...)`, converted to the type that it asks for.
Value read_option(Call& call);

}  // namespace crosscheck::kcl::stdlib
