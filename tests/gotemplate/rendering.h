#pragma once

#include <string>
#include <string_view>

#include "gotemplate/template.h"

namespace crosscheck::test {

/// With Sprig's functions and `include`.
gotemplate::Options sprig_options();

/// The template's output, or "error: MESSAGE". Its data is
/// `{s: hello, n: 3, f: 1.5, b: true, "null": null, l: [1, a, null], m: {k: v, in: {x: 1}}}`.
std::string rendered(std::string_view text, const gotemplate::Options& options = sprig_options());

}  // namespace crosscheck::test
