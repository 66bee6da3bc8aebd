#pragma once

#include "doc/value.h"

/// Four in five of the subschemas of a large CRD repeat another. So the cache keeps each once, and a run reads and
/// compiles it once.
namespace crosscheck::schema {

/// A list of the distinct subschemas, the whole schema last. Each names those under it by their place in the list.
doc::Value to_parts(const doc::Value& schema);

/// The schema again, with equal subschemas sharing their memory. What is not a list is the schema itself. Throws
/// `Error` if a part names one that is not before it.
doc::Value from_parts(doc::Value parts);

}  // namespace crosscheck::schema
