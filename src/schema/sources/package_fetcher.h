#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/once_cache.h"
#include "base/semver.h"
#include "net/oci.h"
#include "packages/store.h"
#include "schema/definition.h"
#include "schema/packages.h"
#include "schema/sources/fetch_failure.h"
#include "schema/sources/git_tags.h"

namespace crosscheck::schema {

struct FetchOptions {
  std::filesystem::path cache;
  bool offline = false;
  /// Ask the registry even for what is cached.
  bool refresh = false;
  /// Told of each download, and of requests that contradict each other.
  std::function<void(std::string_view)> on_notice = {};
};

/// A package in the store, or why it is not there.
struct FetchedPackage {
  PackageRequest request;
  std::optional<FetchFailure> failure = {};
  packages::Release release = {};
  std::filesystem::path folder = {};
  std::vector<PackageRequest> dependencies = {};

  /// With the version that it has, and not the range that was asked for.
  std::string text() const;
  /// With no numbers unless its tag is a version.
  Semver version() const;
  /// The names of its kinds in the group, in order.
  std::vector<std::string> kinds_of(std::string_view group) const;
  /// Every version of the kind. Throws `Error` if the cache is damaged.
  Definitions find(std::string_view group, std::string_view kind) const;
  /// Whether what the folder has of this group is this package's: the source of a family holds all its packages.
  bool owns(std::string_view group) const;
};

/// Turns requests into packages: by the lock, the store, the registry, and last the provider's git tag.
/// Safe to share between threads.
class PackageFetcher {
 public:
  PackageFetcher(PackagePlan plan, FetchOptions options);

  const PackagePlan& plan() const { return plan_; }
  void tell(std::string_view notice) const;

  /// One for each request, in order. Downloads run in parallel, and a failure costs only its own package.
  std::vector<FetchedPackage> fetch(const std::vector<PackageRequest>& requests) const;

 private:
  net::OciReference reference_for(const PackageRequest& request) const;
  std::string store_key(const PackageRequest& request) const;
  FetchedPackage stored(const PackageRequest& request, const packages::Release& release) const;
  std::optional<FetchedPackage> without_network(const PackageRequest& request) const;
  FetchedPackage with_network(const PackageRequest& request) const;
  packages::Release download(const PackageRequest& request) const;
  packages::Release download_locked(const PackageRequest& request, const packages::Release& locked) const;
  packages::Release from_registry(const PackageRequest& request) const;
  std::optional<packages::Release> from_git_tag(const PackageRequest& request) const;
  std::string pull(const net::OciReference& reference) const;

  PackagePlan plan_;
  FetchOptions options_;
  net::Mirrors mirrors_ = net::Mirrors::from_environment();
  packages::PackageStore store_;
  mutable net::OciClient registry_;
  GitTags git_tags_;
  OnceCache<std::vector<std::string>> registry_tags_;
};

/// Removes downloaded packages and kubeconform schemas from a cache. What `schema pull` saved stays.
void clear_downloads(const std::filesystem::path& cache);

}  // namespace crosscheck::schema
