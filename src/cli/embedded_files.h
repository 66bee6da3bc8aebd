#pragma once

#include <string_view>

namespace crosscheck::cli {

/// The text of `share/NAME`, which cmake/embed.cmake compiles in. Throws `Error` if there is none.
std::string_view embedded_file(std::string_view name);

}  // namespace crosscheck::cli
