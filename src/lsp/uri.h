#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/paths.h"

namespace crosscheck::lsp {

/// Absolute and normal. Nothing unless it is a `file:` URI of this machine.
std::optional<fs::path> path_of_uri(std::string_view uri);

std::string uri_of_path(const fs::path& path);

}  // namespace crosscheck::lsp
