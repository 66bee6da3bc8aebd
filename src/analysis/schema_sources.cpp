#include "analysis/schema_sources.h"

#include "base/footprint.h"
#include "schema/packages.h"
#include "workspace/provider_pins.h"

namespace crosscheck::analysis {
namespace {

/// Before this, an image with no registry came from Upbound's.
constexpr schema::Release kFirstWithOwnRegistry{1, 20};

void require_well_formed_packages(const workspace::Config& config, const Sources& sources) {
  for (const std::string& location : config.schemas) {
    if (!schema::is_package_location(location)) continue;
    const std::size_t offset = sources.text(config.file).find(location);
    const Origin origin{config.file, offset == std::string_view::npos ? 0 : static_cast<std::uint32_t>(offset)};
    schema::require_well_formed(schema::PackageRequest::parse(location, schema::Standing::kByHand, origin));
  }
}

}  // namespace

fs::path lock_file_of(const workspace::Workspace& workspace) { return workspace.root / packages::kLockFileName; }

schema::CatalogOptions catalog_options(const workspace::Workspace& workspace, const Options& options,
                                       const schema::ReleaseRange& crossplane) {
  const workspace::Config& config = workspace.config;
  Sources& sources = *workspace.sources;
  require_well_formed_packages(config, sources);
  std::vector<std::string> locations = options.schema_locations;
  locations.insert(locations.end(), config.schemas.begin(), config.schemas.end());
  const auto plan = [&workspace, files = sources.loaded(), variables = options.variables, crossplane,
                     locked =
                         packages::Lock::load(sources, lock_file_of(workspace)).section(schema::kSchemaLockSection)] {
    schema::PackagePlan found = workspace::find_provider_pins(workspace, files, variables);
    Recording::note(Access::Kind::kRead, lock_file_of(workspace));
    found.locked = locked;
    if (crossplane.assumed < kFirstWithOwnRegistry) found.default_registry = "xpkg.upbound.io";
    return found;
  };
  return {
      .kubernetes_version = options.kubernetes_version.empty() ? config.kubernetes_version : options.kubernetes_version,
      .locations = std::move(locations),
      .cache = schema::default_schema_cache(),
      .offline = options.offline,
      .crossplane = crossplane,
      .packages = plan,
      .on_notice = options.on_notice};
}

}  // namespace crosscheck::analysis
