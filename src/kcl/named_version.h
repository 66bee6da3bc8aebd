#pragma once

#include <optional>
#include <string_view>

#include "kcl/version.h"

namespace crosscheck::kcl {

/// The version that a flag or crosscheck.yaml names; nothing for the empty text. Throws `Error` for an unknown one.
std::optional<Version> named_version(std::string_view name);

}  // namespace crosscheck::kcl
