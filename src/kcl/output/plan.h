#pragma once

#include "doc/value.h"
#include "kcl/eval/output_size.h"
#include "kcl/eval/value.h"

namespace crosscheck::kcl {

/// What is left out of a value, or added to it, when it becomes data.
struct DataFilter {
  bool sort_keys = false;
  /// Drops keys that start with `_`.
  bool drop_private = false;
  bool drop_none = false;
  /// Nested schema instances gain `_type`.
  bool add_schema_types = false;
  /// Floats are as YAML output has them: see `reread_float`.
  bool reread_floats = false;
};

/// The value as data, with origins. Undefined and functions are left out; infinities and NaN are null.
doc::Value plan(Value value, const DataFilter& filter);

}  // namespace crosscheck::kcl
