#pragma once

#include "doc/value.h"

namespace crosscheck::compose {

/// Copies a field, or a combination of fields, from `source` to `target`, through the patch's transforms. The
/// result is placed at the patch. Throws `FieldNotFound` if the source lacks a field, and otherwise `Error`.
void apply_patch(const doc::Value& patch, const doc::Value& source, doc::Value& target);

/// The path that the patch writes to.
const std::string& patch_target(const doc::Value& patch);

/// Whether the patch has `policy.fromFieldPath: Required`.
bool is_required(const doc::Value& patch);

}  // namespace crosscheck::compose
