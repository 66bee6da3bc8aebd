#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "net/kube/client.h"
#include "schema/packages.h"

/// Saves definitions in the cache, where every later run finds them. Each function returns how many it saved.
namespace crosscheck::schema {

/// Every CRD of a cluster, which includes those that Crossplane made from XRDs.
std::size_t pull_from_cluster(const net::kube::Client& cluster, const std::filesystem::path& cache);

/// The CRDs and XRDs of these packages and of their dependencies.
std::size_t pull_from_packages(const std::vector<PackageRequest>& requests, const PackageOptions& options);

}  // namespace crosscheck::schema
