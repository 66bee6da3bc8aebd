#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "schema/packages.h"

/// What can be told of a provider without downloading it.
namespace crosscheck::schema {

struct KnownProvider {
  /// Where its makers publish it.
  std::string image;
  /// `OWNER/NAME` on GitHub, which has its CRDs in `package/crds` at each release's tag.
  std::string source;
  /// The cloud, for one of a family: a package for each service, all released together.
  std::string family = {};
};

std::optional<KnownProvider> provider_of_group(std::string_view group);

/// Goes by the package's identity, so a copy in another registry counts, and a fork under another owner does not.
std::optional<KnownProvider> provider_named_by(const PackageRequest& request);

/// Whether the group is that of a family's provider configs, which every package of the family brings in.
bool is_family_root(std::string_view group, std::string_view family);

/// Whether it may be a renamed copy of the group's well-known provider, or a configuration that depends on it.
bool may_bring_provider_of(const PackageRequest& request, std::string_view group);

enum class Chance : std::uint8_t { kNone, kUnknown, kLikely };

/// That the package, or one that it depends on, defines kinds of this group.
Chance chance_of_defining(const PackageRequest& request, std::string_view group);

}  // namespace crosscheck::schema
