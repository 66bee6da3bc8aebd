#pragma once

#include "validate/outcome.h"
#include "validate/session.h"

namespace crosscheck::validate {

/// How many XRs may be rendered inside one example, and how deep.
inline constexpr std::size_t kMaxNestedRenders = 1000;
inline constexpr std::size_t kMaxNestingDepth = 10;

/// Stages 3 and 4 for one example: checks it against its XRD, renders it and the XRs that it composes, and
/// checks what comes out for duplicates, against schemas and against policy.
Work check_target(const Session& session, const workspace::Target& target);

/// The row and the warning for a composition, unless an example renders it.
Work report_missing_example(const Session& session, const workspace::Document& composition);

}  // namespace crosscheck::validate
