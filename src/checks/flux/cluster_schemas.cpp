#include "checks/flux/cluster_schemas.h"

#include <algorithm>

#include "checks/flux/flux_crds.h"
#include "doc/object.h"
#include "schema/definition.h"

namespace crosscheck::checks {

ClusterSchemas::ClusterSchemas(const analysis::Analysis& analysis, const flux::Cluster& cluster)
    : analysis_(analysis), delivered_(analysis.sources(), {.offline = true}) {
  for (const flux::Unit& unit : cluster.units) {
    for (const doc::Value& object : unit.objects) {
      try {
        if (schema::is_crd(object) && delivered_.add(object))
          delivered_kinds_.emplace(object["spec"]["group"].str(), object["spec"]["names"]["kind"].str());
      } catch (const Error&) {
        // The check of the CRD itself says what it lacks.
      }
    }
  }
}

const schema::Catalog& ClusterSchemas::catalog_for(const doc::Value& object) const {
  const std::pair<std::string, std::string> kind(doc::group_of(doc::api_version_of(object)), doc::kind_of(object));
  if (delivered_kinds_.contains(kind)) return delivered_;
  for (const FluxKind& known : flux_kinds()) {
    if (known.api_version != doc::api_version_of(object) || known.kind != kind.second) continue;
    const auto& own = analysis_.catalog().custom_kinds();
    if (std::find(own.begin(), own.end(), kind) != own.end()) break;
    return *flux_catalogs_.get(&known, [&] {
      auto catalog = std::make_unique<schema::Catalog>(analysis_.sources(), schema::CatalogOptions{.offline = true});
      catalog->add(crd_of(known));
      return catalog;
    });
  }
  return analysis_.catalog();
}

std::optional<bool> ClusterSchemas::is_namespaced(const doc::Value& object) const {
  const schema::Definition* definition =
      catalog_for(object).definition_of(doc::api_version_of(object), doc::kind_of(object));
  return definition == nullptr ? std::nullopt : definition->namespaced;
}

ObjectId ClusterSchemas::id_of(const flux::Unit& unit, const doc::Value& object) const {
  const std::string& written = doc::namespace_of(object).empty() ? unit.default_namespace : doc::namespace_of(object);
  // kustomize gives a namespace to every kind that it does not know.
  return {unit.destination, std::string(doc::group_of(doc::api_version_of(object))), doc::kind_of(object),
          is_namespaced(object).value_or(true) ? written : "", doc::name_of(object)};
}

}  // namespace crosscheck::checks
