#pragma once

#include <memory>
#include <set>
#include <string>

#include "analysis/analysis.h"
#include "flux/cluster.h"

namespace crosscheck::checks {

/// What makes an object one and the same to Flux's inventory.
struct ObjectId {
  /// As `flux::Unit::destination`.
  std::string destination;
  std::string group;
  std::string kind;
  /// Empty for a kind that is known to have none.
  std::string namespace_name;
  std::string name;

  friend auto operator<=>(const ObjectId&, const ObjectId&) = default;
};

/// The schemas that one cluster has: the CRDs that it gets, then the repository's, then those of Flux's own kinds.
class ClusterSchemas {
 public:
  ClusterSchemas(const analysis::Analysis& analysis, const flux::Cluster& cluster);

  const schema::Catalog& catalog_for(const doc::Value& object) const;
  /// Nothing if it has no schema.
  std::optional<bool> is_namespaced(const doc::Value& object) const;
  ObjectId id_of(const flux::Unit& unit, const doc::Value& object) const;

 private:
  const analysis::Analysis& analysis_;
  schema::Catalog delivered_;
  /// Groups and kinds.
  std::set<std::pair<std::string, std::string>> delivered_kinds_;
  OnceCache<std::unique_ptr<schema::Catalog>, const void*> flux_catalogs_;
};

}  // namespace crosscheck::checks
