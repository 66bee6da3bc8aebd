#include "schema/xrd.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/carryover.h"
#include "base/error.h"
#include "base/text.h"
#include "doc/object.h"
#include "schema/crossplane_fields.h"
#include "schema/definition.h"
#include "schema/engine/normalize.h"

namespace crosscheck::schema {
namespace {

const Definition* find_definition(const Definitions& definitions, std::string_view kind, std::string_view version) {
  const auto found = std::find_if(definitions.begin(), definitions.end(), [&](const auto& definition) {
    return definition->kind == kind && definition->version == version;
  });
  return found == definitions.end() ? nullptr : found->get();
}

Definitions derive_definitions(const Xrd& xrd, Release crossplane) {
  Definitions definitions;
  for (const bool claim : {false, true}) {
    if (claim && xrd.claim_kind().empty()) break;
    for (const doc::Value& version : xrd.document()["spec"]["versions"].items()) {
      auto definition = std::make_shared<Definition>();
      definition->group = xrd.group();
      definition->version = version["name"].str();
      definition->kind = claim ? xrd.claim_kind() : xrd.kind();
      definition->namespaced = claim || xrd.scope() == Scope::kNamespaced;
      definition->served = version["served"].as_bool(true);
      definition->composite = true;
      definition->subresources = version["subresources"];
      definition->subresources.set("status", doc::Value::map());
      definition->origin = version.place();
      definition->schema =
          derive_crd_schema(xrd.document(), version["schema"]["openAPIV3Schema"], {xrd.scope(), claim, crossplane});
      definitions.push_back(std::move(definition));
    }
  }
  return definitions;
}

}  // namespace

Scope scope_of(const doc::Value& xrd) {
  const doc::Value& scope = xrd["spec"]["scope"];
  if (scope.is_null())
    return doc::version_of(doc::api_version_of(xrd)).starts_with("v1") ? Scope::kLegacyCluster : Scope::kNamespaced;
  if (scope.str() == "Namespaced") return Scope::kNamespaced;
  if (scope.str() == "Cluster") return Scope::kCluster;
  if (scope.str() == "LegacyCluster") return Scope::kLegacyCluster;
  throw Error("an XRD's `spec.scope` must be Namespaced, Cluster or LegacyCluster", scope.place());
}

bool Xrd::is_xrd(const doc::Value& object) {
  return doc::is_kind(object, "apiextensions.crossplane.io", "CompositeResourceDefinition");
}

Xrd::Xrd(doc::Value document, Release crossplane) : document_(std::move(document)), scope_(scope_of(document_)) {
  require_kind_and_versions(document_);
  // Copies of a document share their entries, so for as long as one is kept, their address names it.
  const auto key = [&] {
    return Carryover::Key{fmt::format("xrd {} {}", group(), kind()),
                          fmt::format("{}", static_cast<const void*>(&document_.entries())),
                          fmt::format("{}.{}", crossplane.series(), crossplane.patch)};
  };
  const auto derive = [&] { return std::pair(derive_definitions(*this, crossplane), document_); };
  definitions_ = carried<std::pair<Definitions, doc::Value>>(key, derive)->first;
}

const std::string& Xrd::group() const { return document_["spec"]["group"].str(); }
const std::string& Xrd::kind() const { return document_["spec"]["names"]["kind"].str(); }
const std::string& Xrd::claim_kind() const { return document_["spec"]["claimNames"]["kind"].str(); }
const std::string& Xrd::default_composition() const { return document_["spec"]["defaultCompositionRef"]["name"].str(); }
const std::string& Xrd::enforced_composition() const {
  return document_["spec"]["enforcedCompositionRef"]["name"].str();
}

std::vector<std::string> Xrd::versions() const {
  std::vector<std::string> names;
  for (const doc::Value& version : document_["spec"]["versions"].items()) names.push_back(version["name"].str());
  return names;
}

std::string Xrd::referenceable_version() const {
  const doc::Value& versions = document_["spec"]["versions"];
  for (const doc::Value& version : versions.items()) {
    if (version["referenceable"].as_bool()) return version["name"].str();
  }
  return versions.at(0)["name"].str();
}

bool Xrd::defines(const doc::Value& object) const {
  return doc::is_kind(object, group(), kind()) ||
         (!claim_kind().empty() && doc::is_kind(object, group(), claim_kind()));
}

const Definition& Xrd::definition_of(const doc::Value& xr) const {
  const std::string& api_version = doc::api_version_of(xr);
  const bool claim = !claim_kind().empty() && doc::kind_of(xr) == claim_kind();
  const Definition* definition =
      find_definition(definitions_, claim ? claim_kind() : kind(), doc::version_of(api_version));
  if (definition == nullptr || doc::group_of(api_version) != group()) {
    throw Error(fmt::format("the XRD does not define the API version \"{}\"", api_version), xr["apiVersion"].place(),
                fmt::format("it has {} of {}", join(versions(), ", "), group()));
  }
  return *definition;
}

void Xrd::apply_defaults(doc::Value& xr) const { normalize(xr, definition_of(xr).root(), {}); }

void Xrd::apply_server_defaults(doc::Value& xr) const { normalize(xr, definition_of(xr).root(), {.drop_nulls = true}); }

}  // namespace crosscheck::schema
