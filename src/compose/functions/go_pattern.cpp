#include "compose/functions/go_pattern.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <vector>

#include "base/text.h"
#include "compose/protocol.h"

namespace crosscheck::compose {

GoPattern::GoPattern(std::string_view pattern, Origin origin)
    : compiled_(std::make_shared<const RE2>(std::string(pattern), RE2::Quiet)) {
  // Older releases of RE2 know only the longer way to name a group.
  if (!compiled_->ok()) compiled_ = std::make_shared<const RE2>(replace_all(pattern, "(?<", "(?P<"), RE2::Quiet);
  if (compiled_->error_code() == RE2::ErrorPatternTooLarge)
    throw Unchecked("the regular expression is too large", origin);
  if (!compiled_->ok()) throw Error(fmt::format("invalid regular expression: {}", compiled_->error()), origin);
}

bool GoPattern::matches(std::string_view text) const {
  return RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), *compiled_);
}

std::optional<std::map<std::string, std::string>> GoPattern::groups_in(std::string_view text) const {
  const int count = compiled_->NumberOfCapturingGroups() + 1;
  std::vector<re2::StringPiece> found(static_cast<std::size_t>(count));
  if (!compiled_->Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, found.data(), count))
    return std::nullopt;
  const std::map<int, std::string>& names = compiled_->CapturingGroupNames();
  std::map<std::string, std::string> groups;
  for (int i = 1; i < count; ++i)
    groups[names.contains(i) ? names.at(i) : ""] = std::string(found[static_cast<std::size_t>(i)]);
  return groups;
}

}  // namespace crosscheck::compose
