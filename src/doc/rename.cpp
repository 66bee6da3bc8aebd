#include "doc/rename.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "doc/object.h"
#include "doc/yaml.h"

namespace crosscheck::doc {
namespace {

bool is_small_letter(char c) { return c >= 'a' && c <= 'z'; }

bool is_slip_for(std::string_view word, std::string_view name) {
  constexpr std::size_t kShortestName = 4;
  if (name.size() < kShortestName) return false;
  if (equal_ignoring_case(word, name)) return true;
  // `m5n` and `m5dn` are both words.
  if (name.find_first_of("0123456789") != std::string_view::npos) return false;
  const auto [shorter, longer] = word.size() < name.size() ? std::pair(word, name) : std::pair(name, word);
  const auto at =
      static_cast<std::size_t>(std::mismatch(shorter.begin(), shorter.end(), longer.begin()).first - shorter.begin());
  if (at + 1 >= longer.size() || !is_small_letter(longer[at]) || !is_small_letter(longer[at + 1])) return false;
  if (shorter.size() == longer.size())
    return word[at] == name[at + 1] && word[at + 1] == name[at] && word.substr(at + 2) == name.substr(at + 2);
  // A plural inside a name, and `xxlarge`.
  if (at > 0 && ((longer[at] == 's' && longer[at - 1] != 's') || (at == 1 && longer[0] == longer[1]))) return false;
  return shorter.size() >= kShortestName && at > 0 && std::isalpha(static_cast<unsigned char>(longer[at - 1])) != 0 &&
         shorter.substr(at) == longer.substr(at + 1);
}

bool needs_escapes(std::string_view name) {
  return std::any_of(name.begin(), name.end(), [](char c) {
    return std::iscntrl(static_cast<unsigned char>(c)) != 0 || has_substring("\"'\\${}", {&c, 1});
  });
}

}  // namespace

std::string_view name_offered_by(std::string_view suggestion) {
  constexpr std::string_view kStart = "did you mean `";
  constexpr std::string_view kEnd = "`?";
  if (!suggestion.starts_with(kStart)) return {};
  suggestion.remove_prefix(kStart.size());
  return suggestion.ends_with(kEnd) ? suggestion.substr(0, suggestion.size() - kEnd.size()) : std::string_view();
}

std::string rival_name(std::string_view word, std::vector<std::string> names) {
  const std::optional<std::string> nearest = closest_match(word, names);
  if (!nearest) return {};
  std::erase(names, *nearest);
  return closest_match(word, names).value_or("");
}

bool is_sure_slip(std::string_view word, const std::vector<std::string>& names) {
  const std::optional<std::string> meant = closest_match(word, names);
  return meant && is_slip_for(word, *meant) && rival_name(word, names).empty();
}

bool is_as_plain(std::string_view name, std::string_view former) {
  const auto is_plain = [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' ||
           (has_substring("-./", {&c, 1}) && has_substring(former, {&c, 1}));
  };
  return std::all_of(name.begin(), name.end(), is_plain) && resolve_plain_scalar(name).is_string();
}

Repair renaming(Origin origin, std::string_view former, std::string_view name, bool is_safe) {
  return {.title = fmt::format("Change `{}` to `{}`", former, name),
          .edits = {{origin, std::string(former), std::string(name)}},
          .is_safe = is_safe,
          .is_renaming = true};
}

std::vector<Repair> renamings(Origin origin, std::string_view former, std::string_view name, bool is_safe) {
  if (!origin || former.empty() || name.empty() || needs_escapes(name)) return {};
  std::vector<Repair> repairs(3, renaming(origin, former, name, is_safe));
  if (!is_as_plain(name, former)) repairs[0].edits[0].text = fmt::format("\"{}\"", name);
  repairs[1].edits = {{origin, fmt::format("\"{}\"", former), fmt::format("\"{}\"", name)}};
  repairs[2].edits = {{origin, fmt::format("'{}'", former), fmt::format("'{}'", name)}};
  return repairs;
}

std::vector<Repair> group_renamings(const Value& api_version, std::string_view group) {
  return renamings(api_version.origin(), api_version.str(), fmt::format("{}/{}", group, version_of(api_version.str())));
}

}  // namespace crosscheck::doc
