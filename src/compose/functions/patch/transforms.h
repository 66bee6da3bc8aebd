#pragma once

#include "doc/value.h"

namespace crosscheck::compose {

/// Runs a patch's transforms in order. Integers are Go's int64 and floats its float64, which transforms tell apart.
/// Throws `Error` at the transform that fails.
doc::Value apply_transforms(const doc::List& transforms, doc::Value value);

/// Throws `Error` unless the string is a regular expression.
void check_pattern(const doc::Value& pattern);

}  // namespace crosscheck::compose
