#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "doc/value.h"

namespace crosscheck::schema {

/// The most packages that one request may lead to through dependencies.
inline constexpr std::size_t kMaxPackages = 500;

/// A Crossplane package in an OCI registry.
struct PackageRequest {
  /// With its tag or digest, unless `version` is set.
  std::string image;
  /// A tag, a digest or a range such as `>=v1.2.0`.
  std::string version = {};

  std::string text() const;
};

/// What a Provider, Function or Configuration installs, or what a package's `crossplane.yaml` depends on.
std::vector<PackageRequest> packages_named_by(const doc::Value& object);

struct PackageOptions {
  std::filesystem::path cache;
  bool offline = false;
  /// Ask the registry even for what is cached.
  bool refresh = false;
  /// Receives a line for each download, and for each package that is skipped.
  std::function<void(const std::string&)> progress = {};
};

/// The cached YAML files of these packages and of their dependencies, downloading what is missing.
/// Offline, a package that is not cached is skipped. Throws `Error` if a download fails.
std::vector<std::filesystem::path> fetch_packages(std::vector<PackageRequest> requests, const PackageOptions& options);

/// Removes downloaded packages and kubeconform schemas from a cache. What `schema pull` saved stays.
void clear_downloads(const std::filesystem::path& cache);

}  // namespace crosscheck::schema
