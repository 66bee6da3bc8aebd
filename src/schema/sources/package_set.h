#pragma once

#include <cstddef>
#include <vector>

#include "schema/sources/package_fetcher.h"

namespace crosscheck::schema {

/// The most packages that requests may lead to through dependencies.
inline constexpr std::size_t kMaxPackages = 500;

enum class Functions : std::uint8_t { kSkipped, kFetched };

/// The packages of the fetcher's plan and their dependencies, by standing and then from the newest. As in a cluster, a
/// package that is already there settles any weaker request for it. Throws `Error` past `kMaxPackages`.
std::vector<FetchedPackage> fetch_package_set(const PackageFetcher& fetcher, Functions functions);

/// Of a set, the first version of each package.
std::vector<FetchedPackage> one_version_of_each(std::vector<FetchedPackage> set);

/// The failure of a package that has one, with its name.
Error failure_of(const FetchedPackage& package);

}  // namespace crosscheck::schema
