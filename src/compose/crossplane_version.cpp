#include "compose/crossplane_version.h"

#include <fmt/core.h>

#include <array>

#include "base/error.h"
#include "base/text.h"

namespace crosscheck::compose {

std::optional<Release> Release::parse(std::string_view text) {
  if (text.starts_with('v')) text.remove_prefix(1);
  const auto parts = split(text.substr(0, text.find_first_of("-+")), '.');
  if (parts.size() < 2 || parts.size() > 3) return std::nullopt;
  std::array<int, 3> numbers{};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto number = parse_int(parts[i]);
    if (!number || *number > 1'000'000) return std::nullopt;
    numbers[i] = static_cast<int>(*number);
  }
  return Release{numbers[0], numbers[1], numbers[2]};
}

Release parse_crossplane_version(std::string_view text) {
  if (text.empty() || text == "stable" || text == "latest") return kLatestCrossplane;
  if (const auto release = Release::parse(text)) return *release;
  throw Error(fmt::format("`{}` is not a Crossplane version", text), {}, "write it like v2.2 or v2.5.0");
}

}  // namespace crosscheck::compose
