#pragma once

#include <string_view>

namespace crosscheck {

/// The address of a function that `net::SharedLibrary` imports, or null for any other name.
void* linked_function(std::string_view name);

}  // namespace crosscheck
