#pragma once

#include <string_view>
#include <vector>

#include "cel/cel.h"

/// CEL as a Go program has it that turns on no extension, and whose objects are protobuf messages.
namespace crosscheck::cel {

struct MessageField {
  std::string_view name;
  /// The default of its type, if it is not set.
  Value value;
  bool is_set = false;
};

/// The value of a variable or field that has an object type.
Value message_value(const std::vector<MessageField>& fields);

struct PlainResult {
  /// A value that is no boolean is given as null.
  Result result;
  /// As the type checker infers it. Null if the expression is unsupported.
  TypePtr type;
};

/// `values` are in the order of `variables`. Throws `Error` on a fault of syntax, names or types.
PlainResult evaluate_plain(std::string_view source, const std::vector<Variable>& variables,
                           const std::vector<Value>& values);

}  // namespace crosscheck::cel
