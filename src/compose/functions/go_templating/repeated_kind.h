#pragma once

#include <string_view>

#include "doc/value.h"
#include "report/finding.h"

/// Two resources with no `---` between them are one document, in which the later keys win. Only the template's output
/// shows that, so the document carries the place of the second resource as its slot, which it has no other use for.
namespace crosscheck::compose {

/// `document` was parsed from `output`, and its origins are offsets in that.
void mark_repeated_kind(std::string_view output, doc::Value& document);

/// Reports the mark, if there is one, and takes it off.
void report_repeated_kind(doc::Value& document, report::Findings& findings);

}  // namespace crosscheck::compose
