#pragma once

#include <set>
#include <string>
#include <string_view>

#include "schema/definition.h"

namespace crosscheck::compose {

/// Where the models of custom kinds have their ObjectMeta.
inline constexpr std::string_view kModelMetadataPackage = "k8s.apimachinery.pkg.apis.meta.v1";

struct CrdModel {
  std::string text;
  std::set<std::string, std::less<>> schemas;
};

/// The schemas that `kcl import -m crd` writes for a kind, without their documentation. Throws `Error` if the kind's
/// schema is malformed.
CrdModel crd_model(const schema::Definition& definition);

}  // namespace crosscheck::compose
