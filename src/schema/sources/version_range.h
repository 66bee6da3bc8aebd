#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace crosscheck::schema {

/// Whether a package's version is a range (`>=v1.2.0`, `^1`, `v1.x`, `v2`) and not one tag.
bool is_version_range(std::string_view version);

/// The highest whole version among `tags` that is in the range; a pre-release only if the range names one.
/// Throws `Error` for a malformed range.
std::optional<std::string> highest_in_range(std::string_view range, const std::vector<std::string>& tags);

}  // namespace crosscheck::schema
