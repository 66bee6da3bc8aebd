#pragma once

#include "doc/value.h"
#include "kcl/eval/heap.h"
#include "kcl/eval/value.h"

namespace crosscheck::kcl {

/// The document as a KCL value, with its origins and its order of keys. Entries merge like `:`, as decoded data does.
/// Text is copied, so the document need not outlive the result.
Value from_document(Heap& heap, const doc::Value& document);

}  // namespace crosscheck::kcl
