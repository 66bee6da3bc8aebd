#pragma once

#include "cel/type.h"
#include "cel/value.h"
#include "doc/value.h"

namespace crosscheck::cel {

/// A view of `document`, converted only as far as an expression reads it. `document` must outlive the result.
Value from_document(const doc::Value& document);

/// The same, read as `type` says: objects show only their declared, non-null fields, whole numbers may be doubles,
/// and strings may be timestamps, durations or bytes. `type` must outlive the result too.
Value from_document(const doc::Value& document, const Type& type);

}  // namespace crosscheck::cel
