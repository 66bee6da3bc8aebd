#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/once_cache.h"
#include "schema/catalog.h"
#include "schema/sources/package_fetcher.h"
#include "schema/sources/resolution.h"

namespace crosscheck::schema {

/// The schemas in the packages that a repository uses. Nothing is read or fetched until a group is asked for that one
/// of them may define. Safe to share between threads.
class ProviderSchemas {
 public:
  /// `options` must outlive it. Throws `Error` for a malformed package among the locations.
  explicit ProviderSchemas(const CatalogOptions& options);

  /// From the packages that the repository names. With a `gap`, they should have settled it.
  Resolution find_named(std::string_view api_version, std::string_view kind) const;

  /// From a release that the repository does not name, if the group is a well-known provider's.
  Resolution find_guessed(std::string_view api_version, std::string_view kind) const;

  /// For a package that could not be had, and that no guess may stand in for.
  std::optional<SchemaGap> fault_for(std::string_view group) const;
  /// For a group that nothing was found in.
  SchemaGap gap_for(std::string_view group) const;

  /// The named packages and their dependencies.
  const std::vector<FetchedPackage>& packages() const;
  /// What `find_guessed` goes by. Null if it has no guess, or a named package has the group.
  const FetchedPackage* guess_for(std::string_view group) const;

 private:
  const PackageFetcher& fetcher() const;
  /// Those that have a chance of defining the group. If any has, all are fetched.
  std::vector<const FetchedPackage*> packages_for(std::string_view group) const;

  const CatalogOptions& options_;
  std::vector<PackageRequest> by_hand_;
  Once<std::unique_ptr<PackageFetcher>> fetcher_;
  Once<std::vector<FetchedPackage>> packages_;
  OnceCache<FetchedPackage> guesses_;
};

}  // namespace crosscheck::schema
