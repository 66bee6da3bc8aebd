#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace crosscheck::cli {

/// The first argument with which the scripts in share/completions call us.
inline constexpr std::string_view kCompleteRequest = "__complete";

/// What the last of `words` may become, in the form that kubectl expects of a plugin: a line of `CANDIDATE<tab>HELP`
/// for each, then `:0` if the shell should offer file names instead, or else `:4`.
std::string complete(std::vector<std::string> words);

}  // namespace crosscheck::cli
