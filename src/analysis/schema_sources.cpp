#include "analysis/schema_sources.h"

namespace crosscheck::analysis {

schema::CatalogOptions catalog_options(const workspace::Workspace& workspace, const Options& options,
                                       const schema::ReleaseRange& crossplane) {
  const workspace::Config& config = workspace.config;
  std::vector<std::string> locations = options.schema_locations;
  locations.insert(locations.end(), config.schemas.begin(), config.schemas.end());
  return {
      .kubernetes_version = options.kubernetes_version.empty() ? config.kubernetes_version : options.kubernetes_version,
      .locations = std::move(locations),
      .cache = schema::default_schema_cache(),
      .offline = options.offline,
      .crossplane = crossplane};
}

}  // namespace crosscheck::analysis
