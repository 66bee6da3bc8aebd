#pragma once

#include "doc/trace.h"
#include "doc/value.h"

/// Each gives back `result` with origins that name its events.
namespace crosscheck::compose {

doc::Value traced_combination(doc::Trace& trace, const doc::Value& format, const doc::List& variables,
                              const doc::Value& result);
doc::Value traced_transform(doc::Trace& trace, const doc::Value& transform, const doc::Value& input,
                            const doc::Value& result);
doc::Value traced_patch(doc::Trace& trace, const doc::Value& patch, const doc::Value& result);

}  // namespace crosscheck::compose
