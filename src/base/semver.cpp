#include "base/semver.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/ascii.h"
#include "base/error.h"
#include "base/text.h"

namespace crosscheck {
namespace {

constexpr std::size_t kSemverNumbers = 3;

bool has_leading_zero(std::string_view part) {
  return part.size() > 1 && part[0] == '0' && consists_of(part, is_digit);
}

bool are_version_identifiers(std::string_view text, bool allow_leading_zeros) {
  const std::vector<std::string_view> parts = split(text, '.');
  return std::all_of(parts.begin(), parts.end(), [&](std::string_view part) {
    return consists_of(part, [](char c) { return is_alphanumeric(c) || c == '-'; }) &&
           (allow_leading_zeros || !has_leading_zero(part));
  });
}

/// Removes `mark` and what follows it from `text`, and returns the latter.
std::optional<std::string_view> cut_version_suffix(std::string_view& text, char mark) {
  const std::size_t at = text.find(mark);
  if (at == std::string_view::npos) return std::nullopt;
  return std::exchange(text, text.substr(0, at)).substr(at + 1);
}

/// Numbers of any length compare by value, and come before words.
std::pair<std::size_t, std::string_view> identifier_rank(std::string_view part) {
  if (!consists_of(part, is_digit)) return {std::string_view::npos, part};
  part.remove_prefix(std::min(part.find_first_not_of('0'), part.size()));
  return {part.size(), part};
}

bool meets_bound(const Semver& version, std::string_view relation, const Semver& bound) {
  const auto shares = [&](std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      if (version.number(i) != bound.number(i)) return false;
    }
    return true;
  };
  const std::weak_ordering order = version <=> bound;
  const std::size_t given = bound.numbers.size();
  const bool partial = given < kSemverNumbers;
  // `*` stands for 0.0.0 in a comparison.
  const bool within = partial && given > 0 && shares(given);
  if (relation == "!=") return std::is_neq(order) && !within;
  if (relation == ">") return std::is_gt(order) && !within;
  if (relation == "<") return std::is_lt(order);
  if (relation == ">=" || relation == "=>") return std::is_gteq(order);
  if (relation == "<=" || relation == "=<") return given == 0 ? shares(2) : std::is_lteq(order) || within;
  if (std::is_lt(order)) return false;
  if (relation == "^") return shares(bound.number(0) > 0 || given == 1 ? 1 : bound.number(1) > 0 || given == 2 ? 2 : 3);
  if (!relation.starts_with('~') && !partial) return std::is_eq(order);
  const bool any = given == 0 || bound.numbers == std::vector<std::int64_t>(kSemverNumbers, 0);
  return any || shares(given == 1 ? 1 : 2);
}

/// Comparisons that must all hold, between commas or spaces.
bool meets_all_bounds(const Semver& version, std::string_view conditions) {
  static constexpr std::array<std::string_view, 12> kRelations = {"!=", ">=", "=>", "<=", "=<", "~>",
                                                                  "=",  ">",  "<",  "~",  "^",  ""};
  std::string_view rest = trim(conditions);
  const auto skip = [&](std::size_t count) { rest = trim(rest.substr(count)); };
  bool holds = true;
  bool names_prerelease = false;
  bool ends_span = false;
  do {
    std::string_view relation = *std::find_if(kRelations.begin(), kRelations.end(),
                                              [&](std::string_view known) { return rest.starts_with(known); });
    skip(relation.size());
    const std::string_view text = rest.substr(0, rest.find_first_of(", \t\n\f\r"));
    if (text.empty()) throw Error(fmt::format("improper constraint: {}", conditions));
    const std::optional<Semver> bound = Semver::parse(text, Semver::Syntax::kBound);
    if (!bound) throw Error(fmt::format("invalid semantic version \"{}\"", text));
    skip(text.size());
    // `A - B` is `>=A <=B`.
    const bool starts_span = relation.empty() && rest.size() > 1 && rest[0] == '-' && is_space(rest[1]);
    if (starts_span || ends_span) relation = starts_span ? ">=" : "<=";
    ends_span = starts_span;
    if (starts_span || rest.starts_with(',')) skip(1);
    holds = holds && meets_bound(version, relation, *bound);
    names_prerelease = names_prerelease || !bound->prerelease.empty();
  } while (!rest.empty());
  return holds && (version.prerelease.empty() || names_prerelease);
}

}  // namespace

std::optional<Semver> Semver::parse(std::string_view text, Syntax syntax) {
  const bool strict = syntax == Syntax::kStrict;
  if (!strict && text.starts_with('v')) text.remove_prefix(1);
  const std::optional<std::string_view> build = cut_version_suffix(text, '+');
  const std::optional<std::string_view> prerelease = cut_version_suffix(text, '-');
  const std::vector<std::string_view> parts = split(text, '.');
  if (syntax != Syntax::kLoose && (parts.size() > kSemverNumbers || (strict && parts.size() < kSemverNumbers) ||
                                   (build && !are_version_identifiers(*build, true)) ||
                                   (prerelease && !are_version_identifiers(*prerelease, !strict)))) {
    return std::nullopt;
  }
  Semver version{.prerelease = std::string(prerelease.value_or("")), .build = std::string(build.value_or(""))};
  bool ended = false;
  for (const std::string_view part : parts) {
    const std::optional<std::int64_t> number = parse_int(part);
    const bool wild = syntax == Syntax::kBound && part.size() == 1 && is_one_of(part[0], "xX*");
    if ((!number && !wild) || (strict && has_leading_zero(part))) return std::nullopt;
    ended = ended || wild;
    if (number && !ended) version.numbers.push_back(*number);
  }
  return version;
}

std::string Semver::text() const {
  return fmt::format("{}.{}.{}{}{}{}{}", number(0), number(1), number(2), prerelease.empty() ? "" : "-", prerelease,
                     build.empty() ? "" : "+", build);
}

bool Semver::is_in(std::string_view range) const {
  const std::string alternatives = replace_all(range, "||", "|");
  bool holds = false;
  for (const std::string_view conditions : split(alternatives, '|'))
    holds = meets_all_bounds(*this, conditions) || holds;
  return holds;
}

std::weak_ordering Semver::operator<=>(const Semver& other) const {
  for (std::size_t i = 0; i < std::max(numbers.size(), other.numbers.size()); ++i) {
    if (number(i) != other.number(i)) return number(i) <=> other.number(i);
  }
  if (prerelease.empty() || other.prerelease.empty()) return prerelease.empty() <=> other.prerelease.empty();
  const std::vector<std::string_view> mine = split(prerelease, '.');
  const std::vector<std::string_view> theirs = split(other.prerelease, '.');
  return std::lexicographical_compare_three_way(
      mine.begin(), mine.end(), theirs.begin(), theirs.end(),
      [](std::string_view a, std::string_view b) { return identifier_rank(a) <=> identifier_rank(b); });
}

std::optional<Semver> Semver::parse_whole(std::string_view tag) {
  const std::optional<Semver> version = parse(tag, Syntax::kShort);
  return version && version->numbers.size() == 3 ? version : std::nullopt;
}

}  // namespace crosscheck
