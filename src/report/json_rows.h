#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "report/finding.h"

namespace crosscheck::report {

/// `root` as indented JSON and a newline, with a row for each finding in its empty list `key`, which is `depth` levels
/// down. A null row is left out. Each is written as it is made, since rows take far more memory than their text.
std::string json_with_rows(const doc::Value& root, std::string_view key, int depth, const Findings& findings,
                           const std::function<doc::Value(const Finding&)>& row_of);

}  // namespace crosscheck::report
