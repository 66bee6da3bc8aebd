#include "policy/engine/pattern.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/error.h"

namespace crosscheck::policy {

Pattern::Pattern(std::string_view source, Origin where)
    : regex_(std::make_shared<re2::RE2>(re2::StringPiece(source.data(), source.size()), re2::RE2::Quiet)) {
  if (!regex_->ok()) throw Error(fmt::format("`{}` is not a regular expression: {}", source, regex_->error()), where);
}

bool Pattern::matches(std::string_view text) const {
  return re2::RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), *regex_);
}

const std::string& Pattern::source() const { return regex_->pattern(); }

bool matches_any(const std::vector<Pattern>& patterns, std::string_view text) {
  return std::any_of(patterns.begin(), patterns.end(), [&](const Pattern& pattern) { return pattern.matches(text); });
}

}  // namespace crosscheck::policy
