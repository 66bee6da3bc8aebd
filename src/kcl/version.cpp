#include "kcl/version.h"

#include <optional>
#include <string_view>

namespace crosscheck::kcl {

std::string_view to_string(Version version) {
  switch (version) {
    case Version::k0_12_3:
      return "0.12.3";
    case Version::k0_12_5:
      return "0.12.5";
    case Version::k0_13:
      break;
  }
  return "0.13";
}

std::optional<Version> parse_version(std::string_view text) {
  if (text.starts_with('v')) text.remove_prefix(1);
  for (const Version version : kAllVersions) {
    if (text == to_string(version)) return version;
  }
  constexpr std::string_view kLatestSeries = "0.13.";
  if (text.starts_with(kLatestSeries) && text.size() > kLatestSeries.size() &&
      text.find_first_not_of("0123456789", kLatestSeries.size()) == std::string_view::npos) {
    return Version::k0_13;
  }
  return std::nullopt;
}

}  // namespace crosscheck::kcl
