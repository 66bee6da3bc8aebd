#pragma once

#include <string_view>
#include <vector>

#include "base/error.h"

namespace crosscheck::checks {

/// The repair that turns `text` into `formatted`, or none if it would swell a report. Its edits leave out the words
/// that stay, since one of those may be a secret.
std::vector<Repair> layout_repairs(FileId file, std::string_view text, std::string_view formatted);

}  // namespace crosscheck::checks
