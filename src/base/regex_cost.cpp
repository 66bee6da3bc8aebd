#include "base/regex_cost.h"

#include "base/text.h"
#include "base/unicode.h"

namespace crosscheck {
namespace {

std::size_t just_past(std::string_view pattern, std::string_view closer, std::size_t from) {
  const std::size_t at = pattern.find(closer, from);
  return at == std::string_view::npos ? pattern.size() : at + closer.size();
}

/// The length of the operator, count or opening of a group that `rest` starts with; 0 if it starts with none.
std::size_t operator_length(std::string_view rest) {
  if (rest.starts_with("(?")) return std::min(rest.find_first_of(":)>"), rest.size() - 1) + 1;
  if (has_substring("()|*+?", rest.substr(0, 1))) return 1;
  if (!rest.starts_with('{')) return 0;
  const std::size_t closer = rest.find_first_not_of("0123456789,", 1);
  if (closer == std::string_view::npos || rest[closer] != '}') return 0;
  // Anything else in braces stands for itself.
  const std::vector<std::string_view> bounds = split(rest.substr(1, closer - 1), ',');
  const auto has_leading_zero = [](std::string_view bound) { return bound.size() > 1 && bound[0] == '0'; };
  return bounds.size() > 2 || bounds[0].empty() || std::any_of(bounds.begin(), bounds.end(), has_leading_zero)
             ? 0
             : closer + 1;
}

std::size_t escape_length(std::string_view rest) {
  if (rest.size() < 3) return rest.size();
  if (has_substring("pPx", rest.substr(1, 1)))
    return rest[2] == '{' ? just_past(rest, "}", 2) : std::min<std::size_t>(rest[1] == 'x' ? 4 : 3, rest.size());
  const std::string_view octal = rest.substr(1, 3);
  return 1 + std::max<std::size_t>(std::min(octal.find_first_not_of("01234567"), octal.size()), 1);
}

/// The length of the character, escape or class that `rest` starts with.
std::size_t atom_length(std::string_view rest) {
  if (rest.starts_with('\\')) return escape_length(rest);
  std::size_t at = 0;
  next_code_point(rest, at);
  if (!rest.starts_with('[')) return at;
  at += rest.substr(at).starts_with('^') ? 1 : 0;
  at += rest.substr(at).starts_with(']') ? 1 : 0;
  while (at < rest.size() && rest[at] != ']') {
    const bool is_named_class = rest.substr(at).starts_with("[:") && has_substring(rest.substr(at + 2), ":]");
    at = is_named_class ? just_past(rest, ":]", at + 2) : at + (rest[at] == '\\' ? 2 : 1);
  }
  return std::min(at + 1, rest.size());
}

}  // namespace

std::optional<std::string> pattern_or_its_start(std::string_view pattern) {
  if (has_substring(pattern, "\\Q")) return std::nullopt;
  std::string result;
  while (!pattern.empty()) {
    const std::size_t kept = operator_length(pattern);
    const std::string_view part = pattern.substr(0, kept > 0 ? kept : atom_length(pattern));
    result.append(kept > 0 ? "" : "(?:").append(part).append(kept > 0 ? "" : "|\\z)");
    pattern.remove_prefix(part.size());
  }
  return result;
}

}  // namespace crosscheck
