#pragma once

#include <string_view>

#include "doc/value.h"

namespace crosscheck::compose {

/// The fields of a function's input. The Go SDK refuses unknown fields and wrong types, so we must too.
class Shape {
 public:
  /// `description` is YAML. A map lists its fields, and a list has one item that describes all of them. The leaves
  /// are `string`, `integer`, `boolean`, `map` and `any`. Null fits everything.
  explicit Shape(std::string_view description);

  /// Throws `Error` at the first field that does not fit. `name` is what messages call the value.
  void check(const doc::Value& value, std::string_view name) const;

  /// As `check`, for a step's input, which may also have `apiVersion`, `kind` and `metadata`.
  void check_input(const doc::Value& input) const;

  /// Removes the fields that the shape lacks, as an API server does.
  void prune(doc::Value& value) const;

 private:
  doc::Value shape_;
};

}  // namespace crosscheck::compose
