#include "schema/sources/version_range.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "cel/formats/ascii.h"

namespace crosscheck::schema {
namespace {

using Release = std::array<int64_t, 3>;

/// The numbers of `v1.2.3`, or the fewer that `1.2` and `1.x` give.
std::optional<std::vector<int64_t>> version_numbers(std::string_view text) {
  std::vector<int64_t> numbers;
  for (const std::string_view part : split(text.substr(text.starts_with('v') ? 1 : 0), '.')) {
    if (part == "x" || part == "X" || part == "*") break;
    const std::optional<int64_t> number = cel::consists_of(part, cel::is_digit) ? parse_int(part) : std::nullopt;
    if (!number || numbers.size() == 3) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

bool satisfies(const Release& release, std::string_view relation, const std::vector<int64_t>& wanted) {
  const auto starts_alike = [&](size_t count) {
    return std::equal(wanted.begin(), wanted.begin() + static_cast<ptrdiff_t>(std::min(count, wanted.size())),
                      release.begin());
  };
  const bool equal = starts_alike(3);
  const bool below = std::lexicographical_compare(release.begin(), release.end(), wanted.begin(), wanted.end());
  if (relation.empty() || relation == "=") return equal;
  if (relation == "!=") return !equal;
  if (relation == "<") return below;
  if (relation == "<=") return below || equal;
  if (relation == ">") return !below && !equal;
  if (relation == ">=") return !below;
  if (relation == "~" || relation == "~>") return !below && starts_alike(2);
  if (relation != "^") throw Error(fmt::format("`{}` is not an operator of version ranges", relation));
  const auto significant = std::find_if(wanted.begin(), wanted.end(), [](int64_t number) { return number != 0; });
  return !below && starts_alike(static_cast<size_t>(significant - wanted.begin()) + 1);
}

/// Comparisons that must all hold, between commas or spaces.
bool satisfies_all(const Release& release, std::string_view comparisons) {
  std::string text = replace_all(comparisons, ",", " ");
  if (has_substring(text, " - ")) text = ">=" + replace_all(text, " - ", " <=");
  bool holds = true;
  for (std::string_view rest = trim(text); !rest.empty();) {
    const std::string_view relation = rest.substr(0, rest.find_first_not_of("<>=!~^"));
    rest = trim(rest.substr(relation.size()));
    const std::string_view version = rest.substr(0, rest.find(' '));
    const auto wanted = version_numbers(version.substr(0, version.find_first_of("-+")));
    if (!wanted) throw Error(fmt::format("\"{}\" is not a version range", comparisons));
    holds = satisfies(release, relation, *wanted) && holds;
    rest = trim(rest.substr(version.size()));
  }
  return holds;
}

}  // namespace

bool is_version_range(std::string_view version) {
  const auto numbers = version_numbers(version);
  return version.find_first_of("<>=!~^*|, ") != std::string_view::npos || (numbers && numbers->size() < 3);
}

std::optional<std::string> highest_in_range(std::string_view range, const std::vector<std::string>& tags) {
  const std::string alternatives = replace_all(range, "||", "|");
  std::optional<std::string> best_tag;
  Release best{};
  for (const std::string& tag : tags) {
    const auto numbers = version_numbers(tag);
    if (!numbers || numbers->size() != 3) continue;
    const Release release = {(*numbers)[0], (*numbers)[1], (*numbers)[2]};
    for (const std::string_view alternative : split(alternatives, '|')) {
      if (!satisfies_all(release, alternative) || (best_tag && release <= best)) continue;
      best = release;
      best_tag = tag;
    }
  }
  return best_tag;
}

}  // namespace crosscheck::schema
