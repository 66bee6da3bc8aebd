#include "flux/ignore_rules.h"

#include <algorithm>

#include "base/text.h"
#include "flux/glob.h"

namespace crosscheck::flux {

IgnoreRules::IgnoreRules(std::string_view text) {
  for (std::string_view line : split(text, '\n')) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.starts_with('#') || trim(line).empty()) continue;
    Rule& rule = rules_.emplace_back(Rule{.includes = line.starts_with('!')});
    if (rule.includes) line.remove_prefix(1);
    if (!line.ends_with("\\ ")) line = line.substr(0, line.find_last_not_of(' ') + 1);
    rule.is_for_folders = line.ends_with('/');
    if (rule.is_for_folders) line.remove_suffix(1);
    for (const std::string_view segment : split(line, '/')) rule.segments.emplace_back(segment);
  }
}

bool IgnoreRules::Rule::fits(const std::vector<std::string_view>& names, bool is_folder) const {
  auto next = names.begin();
  bool may_skip = segments.size() == 1;
  for (const std::string& segment : segments) {
    if (segments.size() > 1 && (segment.empty() || segment == "**")) {
      may_skip = !segment.empty();
      continue;
    }
    if (segments.size() > 1 && has_substring(segment, "**")) return false;
    const auto is_match = [&](std::string_view name) { return matches_go_pattern(segment, name); };
    // Flux takes the first name that fits after a `**`, and tries no other.
    if (may_skip) next = std::find_if(next, names.end(), is_match);
    if (next == names.end() || !is_match(*next)) return false;
    ++next;
    may_skip = false;
  }
  return next != names.begin() && (is_folder || !is_for_folders || next != names.end());
}

std::optional<bool> IgnoreRules::leaves_out(std::string_view path, bool is_folder) const {
  if (rules_.empty()) return std::nullopt;
  const std::vector<std::string_view> names = split(path, '/');
  const auto last =
      std::find_if(rules_.rbegin(), rules_.rend(), [&](const Rule& rule) { return rule.fits(names, is_folder); });
  return last == rules_.rend() ? std::nullopt : std::optional(!last->includes);
}

}  // namespace crosscheck::flux
