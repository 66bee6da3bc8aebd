#pragma once

#include "kcl/eval/native.h"

namespace crosscheck::kcl::stdlib {

/// `"...".format(...)`: Python's mini-language, with the official engine's departures from it.
Value format_method(Call& call);

}  // namespace crosscheck::kcl::stdlib
