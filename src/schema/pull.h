#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "net/kube/client.h"
#include "schema/sources/package_fetcher.h"

/// Saves definitions in the cache, where every later run finds them.
namespace crosscheck::schema {

/// Every CRD of a cluster, which includes those that Crossplane made from XRDs. Returns how many there were.
std::size_t pull_from_cluster(const net::kube::Client& cluster, const std::filesystem::path& cache);

struct PulledPackages {
  std::size_t definitions = 0;
  /// One for each package that could not be had. The others are saved all the same.
  std::vector<Error> failures;
};

/// The CRDs and XRDs of these packages and of their dependencies, at one version of each.
PulledPackages pull_from_packages(PackagePlan plan, const FetchOptions& options);

}  // namespace crosscheck::schema
