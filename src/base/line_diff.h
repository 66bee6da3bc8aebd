#pragma once

#include <string>
#include <string_view>

namespace crosscheck {

/// A unified diff with three lines of context, or the empty string for equal texts. Every line of
/// the result ends in a newline; a text's missing final newline is marked as git does.
std::string unified_line_diff(std::string_view before, std::string_view after, std::string_view before_name,
                              std::string_view after_name);

}  // namespace crosscheck
