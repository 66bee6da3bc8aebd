#include "schema/definition.h"

#include <fmt/core.h>

#include "base/error.h"
#include "doc/object.h"
#include "schema/engine/compile.h"
#include "schema/xrd.h"

namespace crosscheck::schema {
namespace {

/// `versions`, or the single `version` of a v1beta1 CRD.
doc::Value versions_of(const doc::Value& spec) {
  if (!spec["versions"].empty() || !spec["version"].is_string()) return spec["versions"];
  return doc::Value::list({doc::Value::map({{"name", spec["version"]}})});
}

Definitions crd_definitions(const doc::Value& crd) {
  require_kind_and_versions(crd);
  const doc::Value& spec = crd["spec"];
  const doc::Value versions = versions_of(spec);
  Definitions definitions;
  for (const doc::Value& version : versions.items()) {
    auto definition = std::make_shared<Definition>();
    definition->group = spec["group"].str();
    definition->version = version["name"].str();
    definition->kind = spec["names"]["kind"].str();
    definition->plural = spec["names"]["plural"].str();
    definition->namespaced = spec["scope"].str() != "Cluster";
    definition->served = version["served"].as_bool(true);
    definition->origin = version.place();
    // A v1beta1 CRD may give these once for all versions.
    definition->subresources = (version.has("subresources") ? version : spec)["subresources"];
    definition->schema = (version.has("schema") ? version["schema"] : spec["validation"])["openAPIV3Schema"];
    if (spec["preserveUnknownFields"].as_bool(doc::version_of(doc::api_version_of(crd)) == "v1beta1")) {
      definition->dialect = Dialect::kJsonSchema;
    }
    definitions.push_back(std::move(definition));
  }
  return definitions;
}

}  // namespace

const Node& Definition::root() const {
  if (prebuilt != nullptr) return *prebuilt;
  if (schema.is_null())
    throw Error(fmt::format("version {} of {} has no `schema.openAPIV3Schema`", version, kind), origin);
  return graph_.get([&] { return compile_schema(schema, dialect); })->root();
}

const Node* Definition::schema_at(const doc::Path& path) const {
  try {
    const Node* node = &root();
    for (auto step = path.begin(); node != nullptr && step != path.end(); ++step)
      node = step->index ? node->items : node->child(step->key);
    return node;
  } catch (const Error&) {
    return nullptr;
  }
}

bool is_crd(const doc::Value& object) {
  return doc::is_kind(object, "apiextensions.k8s.io", "CustomResourceDefinition");
}

void require_kind_and_versions(const doc::Value& definition) {
  const doc::Value& spec = definition["spec"];
  const char* lacking = nullptr;
  if (versions_of(spec).items().empty()) lacking = "spec.versions";
  if (spec["names"]["kind"].str().empty()) lacking = "spec.names.kind";
  if (spec["group"].str().empty()) lacking = "spec.group";
  if (lacking == nullptr) return;
  throw Error(fmt::format("{} {} has no `{}`", doc::kind_of(definition), doc::name_of(definition), lacking),
              spec.place() ? spec.place() : definition.place());
}

Definitions definitions_in(const doc::Value& object) {
  // This has a CRD's spec, unless it is there only to set the `state` of one that a provider brings.
  const bool is_managed = doc::is_kind(object, "apiextensions.crossplane.io", "ManagedResourceDefinition") &&
                          object["spec"].has("versions");
  if (is_crd(object) || is_managed) return crd_definitions(object);
  return Xrd::is_xrd(object) ? Xrd(object).definitions() : Definitions();
}

}  // namespace crosscheck::schema
