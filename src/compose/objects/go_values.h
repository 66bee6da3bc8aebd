#pragma once

#include "doc/value.h"
#include "gotemplate/printf.h"

/// What happens to values inside Crossplane's Go programs and between them.
namespace crosscheck::compose {

using gotemplate::go_quote;

/// The value after a trip through protobuf, where every number is a double, and back through JSON: whole numbers
/// are integers, and those above 2^53 have lost digits. Everything inside a pipeline is kept in this form.
doc::Value with_wire_numbers(const doc::Value& value);

/// Every number as a float, which is how a Go function sees protobuf data.
doc::Value with_float_numbers(const doc::Value& value);

struct MergeRules {
  bool overwrite = true;  ///< Otherwise only absent and empty values are replaced.
  bool append_lists = false;
};

/// Merges two maps as the library mergo does. Throws `Error` for a list appended to something else.
void merge_like_mergo(doc::Value& target, const doc::Value& source, MergeRules rules = {});

/// `value`, and everything in it that has no place yet, placed at `origin`.
doc::Value placed_at(doc::Value value, Origin origin);

}  // namespace crosscheck::compose
