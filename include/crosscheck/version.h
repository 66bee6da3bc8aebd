#pragma once

#include <string_view>

namespace crosscheck {

/// `MAJOR.MINOR.PATCH` of the library that was linked.
std::string_view library_version();

}  // namespace crosscheck
