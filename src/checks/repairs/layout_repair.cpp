#include "checks/repairs/layout_repair.h"

#include <algorithm>
#include <cctype>
#include <dtl/dtl.hpp>

namespace crosscheck::checks {
namespace {

constexpr std::size_t kMostLayoutEdits = 1000;

std::vector<std::string_view> words_and_signs(std::string_view text) {
  const auto is_in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; };
  std::vector<std::string_view> tokens;
  for (const auto* at = text.begin(); at != text.end();) {
    const auto* const end = std::max(std::find_if_not(at, text.end(), is_in_word), at + 1);
    if (std::isspace(static_cast<unsigned char>(*at)) == 0) tokens.emplace_back(at, end);
    at = end;
  }
  return tokens;
}

}  // namespace

std::vector<Repair> layout_repairs(FileId file, std::string_view text, std::string_view formatted) {
  const std::vector<std::string_view> before = words_and_signs(text);
  const std::vector<std::string_view> after = words_and_signs(formatted);
  Repair repair{.title = "Format this file", .is_safe = true};
  const char* from = text.data();
  const char* to = formatted.data();
  const auto keep = [&](std::string_view old_token, std::string_view new_token) {
    const std::string_view former(from, old_token.data());
    const std::string_view wanted(to, new_token.data());
    if (former != wanted) {
      repair.edits.push_back(
          {{file, static_cast<std::uint32_t>(from - text.data())}, std::string(former), std::string(wanted)});
    }
    from = old_token.data() + old_token.size();
    to = new_token.data() + new_token.size();
  };
  dtl::Diff<std::string_view> diff(before, after);
  diff.compose();
  std::size_t in_before = 0;
  std::size_t in_after = 0;
  for (const auto& [token, change] : diff.getSes().getSequence()) {
    if (change.type == dtl::SES_COMMON) keep(before[in_before], after[in_after]);
    in_before += change.type == dtl::SES_ADD ? 0 : 1;
    in_after += change.type == dtl::SES_DELETE ? 0 : 1;
  }
  keep(text.substr(text.size()), formatted.substr(formatted.size()));
  if (repair.edits.size() > kMostLayoutEdits) return {};
  return {std::move(repair)};
}

}  // namespace crosscheck::checks
