#pragma once

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <string_view>

namespace crosscheck {

/// Calls `append` with each piece of a replacement as Go's and Rust's regular expressions read it: `$1`, `$name` and
/// `${name}` stand for `group(name)`, and `$$` is a dollar sign.
template <typename Group, typename Append>
void expand_replacement(std::string_view replacement, Group group, Append append) {
  const auto is_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  for (std::size_t dollar = 0; (dollar = replacement.find('$')) != std::string_view::npos;) {
    append(replacement.substr(0, dollar));
    replacement.remove_prefix(dollar + 1);
    const bool braced = replacement.starts_with('{');
    const std::string_view rest = replacement.substr(braced ? 1 : 0);
    const std::string_view name(rest.begin(), std::find_if_not(rest.begin(), rest.end(), is_name));
    if (name.empty() || (braced && !rest.substr(name.size()).starts_with('}'))) {
      append("$");
      if (replacement.starts_with('$')) replacement.remove_prefix(1);
    } else {
      append(group(name));
      replacement.remove_prefix(name.size() + (braced ? 2 : 0));
    }
  }
  append(replacement);
}

}  // namespace crosscheck
