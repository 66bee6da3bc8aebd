#include "schema/sources/version_range.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/semver.h"

namespace crosscheck::schema {

bool is_version_range(std::string_view version) {
  if (version.find_first_of("<>=!~^*|, ") != std::string_view::npos) return true;
  const std::optional<Semver> bound = Semver::parse(version, Semver::Syntax::kBound);
  return bound && bound->numbers.size() < 3 && bound->prerelease.empty() && bound->build.empty();
}

std::optional<std::string> highest_in_range(std::string_view range, const std::vector<std::string>& tags) {
  std::optional<std::string> best_tag;
  Semver best;
  for (const std::string& tag : tags) {
    const std::optional<Semver> release = Semver::parse(tag, Semver::Syntax::kShort);
    if (!release || release->numbers.size() != 3) continue;
    try {
      if (!release->is_in(range) || (best_tag && *release <= best)) continue;
    } catch (const Error&) {
      throw Error(fmt::format("\"{}\" is not a version range", range));
    }
    best = *release;
    best_tag = tag;
  }
  return best_tag;
}

}  // namespace crosscheck::schema
