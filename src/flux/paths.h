#pragma once

#include <string>

namespace crosscheck::flux {

/// As Flux reads a path: `a`, `./a` and `a/` are `a`, and the root is empty. One that climbs out starts with `..`.
std::string clean_path(const std::string& path);

/// `name` inside `folder`, cleaned.
std::string join_path(const std::string& folder, const std::string& name);

/// Whether a cleaned path climbs out of its source.
bool leaves_source(const std::string& path);

}  // namespace crosscheck::flux
