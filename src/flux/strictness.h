#pragma once

#include <vector>

#include "doc/value.h"

namespace crosscheck::flux {

/// Whether an undefined variable fails a build, as it does from Flux 2.9. It does unless every one of these objects
/// that installs Flux shows an earlier release, or turns that off.
bool is_substitution_strict(const std::vector<doc::Value>& installers);

}  // namespace crosscheck::flux
