#pragma once

#include <string>
#include <string_view>

#include "kcl/eval/value.h"

namespace crosscheck::kcl {

/// What `str(value)` returns.
std::string to_text(Value value);
void append_text(std::string& out, Value value);

}  // namespace crosscheck::kcl
