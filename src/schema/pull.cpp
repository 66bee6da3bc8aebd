#include "schema/pull.h"

#include <set>

#include "doc/object.h"
#include "schema/sources/cache.h"
#include "schema/sources/package_set.h"

namespace crosscheck::schema {

size_t pull_from_cluster(const net::kube::Client& cluster, const fs::path& cache) {
  const net::kube::Resource crds{"apiextensions.k8s.io", "v1", "CustomResourceDefinition", "customresourcedefinitions"};
  size_t saved = 0;
  // Small pages, because one CRD can be a megabyte.
  cluster.list(crds, {.page_size = 50}, [&](const doc::Value& crd) { saved += save_definition(cache, crd) ? 1 : 0; });
  return saved;
}

PulledPackages pull_from_packages(PackagePlan plan, const FetchOptions& options) {
  const PackageFetcher fetcher(std::move(plan), options);
  PulledPackages pulled;
  std::set<std::pair<std::string, std::string>> saved;
  for (const FetchedPackage& package : one_version_of_each(fetch_package_set(fetcher, Functions::kFetched))) {
    if (package.failure) {
      pulled.failures.push_back(failure_of(package));
      continue;
    }
    for_each_saved(package.folder, [&](const doc::Value& definition) {
      const std::string& group = definition["spec"]["group"].str();
      if (package.owns(group) && saved.emplace(group, doc::kind_of(definition["spec"]["names"])).second)
        save_definition(options.cache, definition, package.text());
    });
  }
  pulled.definitions = saved.size();
  return pulled;
}

}  // namespace crosscheck::schema
