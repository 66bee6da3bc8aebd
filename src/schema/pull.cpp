#include "schema/pull.h"

#include "base/files.h"
#include "doc/yaml.h"
#include "schema/sources/cache.h"

namespace crosscheck::schema {

size_t pull_from_cluster(const net::kube::Client& cluster, const fs::path& cache) {
  const net::kube::Resource crds{"apiextensions.k8s.io", "v1", "CustomResourceDefinition", "customresourcedefinitions"};
  size_t saved = 0;
  // Small pages, because one CRD can be a megabyte.
  cluster.list(crds, {.page_size = 50}, [&](const doc::Value& crd) { saved += save_definition(cache, crd) ? 1 : 0; });
  return saved;
}

size_t pull_from_packages(const std::vector<PackageRequest>& requests, const PackageOptions& options) {
  size_t saved = 0;
  for (const fs::path& file : fetch_packages(requests, options)) {
    const std::string text = read_file(file);
    for (const doc::YamlChunk& chunk : doc::split_yaml_stream(text)) {
      for (const doc::Value& document : doc::parse_yaml(chunk.text))
        saved += save_definition(options.cache, document) ? 1 : 0;
    }
  }
  return saved;
}

}  // namespace crosscheck::schema
