#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace crosscheck::net::kube {

/// One kind at one version, as the API serves it. Callers that know a kind may fill in the first five fields
/// and skip discovery.
struct Resource {
  /// Empty for the core group.
  std::string group;
  std::string version;
  std::string kind;
  std::string plural;
  bool namespaced = false;
  std::string singular;
  std::vector<std::string> short_names;
  std::vector<std::string> categories;

  /// `apps/v1`, or `v1`.
  std::string api_version() const;
  /// `deployments.apps`, or `pods`.
  std::string qualified_name() const;
  /// The URL path, escaped. An empty `ns` means all namespaces, and an empty `name` the collection.
  /// Throws Error for a name that cannot be a path segment.
  std::string path(std::string_view ns = {}, std::string_view name = {}) const;
  bool in_category(std::string_view category) const;
};

struct Discovery {
  struct Failure {
    std::string group_version;
    std::string reason;
  };

  /// Each kind once, at the most preferred version that serves it.
  std::vector<Resource> resources;
  /// The same kinds at their other versions.
  std::vector<Resource> other_versions;
  /// Groups that are announced but do not answer, such as a broken aggregated API.
  std::vector<Failure> failures;

  /// The kind at exactly that version, or null.
  const Resource* find(std::string_view api_version, std::string_view kind) const;
  /// The kind at its preferred version, or null.
  const Resource* find_in_group(std::string_view group, std::string_view kind) const;
  /// What kubectl takes `name` to mean: a kind, plural, singular or short name in any case, perhaps followed by
  /// `.GROUP` or `.VERSION.GROUP`; or else a category. Every match is returned, not only the first.
  std::vector<const Resource*> match(std::string_view name) const;
};

}  // namespace crosscheck::net::kube
