#include "analysis/schema_lock.h"

#include <map>

#include "analysis/schema_sources.h"
#include "schema/sources/package_set.h"
#include "schema/sources/provider_schemas.h"
#include "workspace/crossplane_in_use.h"
#include "workspace/provider_pins.h"

namespace crosscheck::analysis {

LockedSchemas lock_schemas(const workspace::Workspace& workspace, const Options& options, bool update) {
  schema::CatalogOptions settings =
      catalog_options(workspace, options, workspace::crossplane_in_use(workspace, workspace.config.crossplane_version));
  schema::PackagePlan plan = settings.packages();
  const packages::Releases former = plan.locked;
  if (update) plan.locked.clear();
  settings.packages = [&] { return plan; };
  settings.refresh = update;
  const schema::ProviderSchemas providers(settings);

  std::map<std::string, const schema::FetchedPackage*> fetched;
  for (const schema::FetchedPackage& package : providers.packages()) fetched[package.request.text()] = &package;
  for (const std::string& group : workspace::provider_groups_named(workspace)) {
    const schema::FetchedPackage* guess = providers.guess_for(group);
    // A group may be a misspelling, or stand in a comment.
    if (guess != nullptr && !(guess->failure && guess->failure->kind == schema::FetchFailure::Kind::kRefused))
      fetched[guess->request.text()] = guess;
  }

  LockedSchemas result{packages::Lock::load(*workspace.sources, lock_file_of(workspace))};
  packages::Releases releases;
  for (const auto& [reference, package] : fetched) {
    if (package->failure) {
      result.failures.push_back(schema::failure_of(*package));
    } else {
      releases[reference] = package->release;
    }
  }
  // We cannot tell which of the former entries a package that failed depends on.
  if (!result.failures.empty()) releases.insert(former.begin(), former.end());
  result.lock.set_section(std::string(schema::kSchemaLockSection), std::move(releases));
  return result;
}

}  // namespace crosscheck::analysis
