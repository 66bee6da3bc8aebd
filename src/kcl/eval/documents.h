#pragma once

#include "doc/value.h"
#include "kcl/eval/heap.h"
#include "kcl/eval/value.h"

namespace crosscheck::kcl {

/// The document as a KCL value, with its origins and its order of keys. Entries merge like `:`, as decoded data does.
/// Text is copied, so the document need not outlive the result.
Value from_document(Heap& heap, const doc::Value& document);

/// The value as a document, with its origins. Undefined and functions are left out of lists and dicts (and are null
/// on their own); a number with a unit becomes a float. Hidden keys are kept: kcl/output removes them.
doc::Value to_document(Value value);

}  // namespace crosscheck::kcl
