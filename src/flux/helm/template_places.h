#pragma once

#include <string_view>

#include "base/source.h"
#include "doc/value.h"

namespace crosscheck::flux {

/// Gives the values of a rendered document, whose origins are offsets in `rendered`, the lines that printed them.
/// `template_file` is 0 for a chart that is not in the checkout, and `fallback` then stands for its lines. A value that
/// was not written out in the template, and that `values` has, takes its place there.
void place_in_template(doc::Value& object, std::string_view rendered, const Sources& sources, FileId template_file,
                       const doc::Value& values, Origin fallback);

}  // namespace crosscheck::flux
