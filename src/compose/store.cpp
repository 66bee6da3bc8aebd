#include "compose/store.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "compose/objects/go_values.h"
#include "doc/object.h"
#include "doc/yaml.h"

namespace crosscheck::compose {
namespace {

/// Replaces `$ref`s by their targets. A reference back to a schema in progress becomes a bare object.
class ReferenceExpander {
 public:
  explicit ReferenceExpander(const doc::Value& schemas) : schemas_(schemas) {}

  doc::Value named(std::string_view name, int depth) {
    if (std::find(open_.begin(), open_.end(), name) != open_.end()) return doc::Value::map({{"type", "object"}});
    const doc::Value* target = schemas_.find(name);
    if (target == nullptr) throw Error(fmt::format("the OpenAPI document refers to `{}`, which it lacks", name));
    open_.push_back(name);
    doc::Value expanded = expand(*target, depth + 1);
    open_.pop_back();
    return expanded;
  }

 private:
  doc::Value expand(const doc::Value& schema, int depth) {
    if (depth > doc::kMaxDocumentDepth || ++count_ > kMaxSchemaValues) {
      throw Error("an OpenAPI schema is too large once its references are written out", schema.place());
    }
    const std::string_view reference = (schema.has("$ref") ? schema : schema["allOf"].at(0))["$ref"].str();
    if (!reference.empty()) return named(reference.substr(reference.rfind('/') + 1), depth);
    doc::Value result = schema;
    for (const auto& [name, property] : schema["properties"].entries()) {
      result.edit("properties").set(name, expand(property, depth + 1));
    }
    for (const char* key : {"additionalProperties", "items"}) {
      if (schema[key].is_map()) result.set(key, expand(schema[key], depth + 1));
    }
    return result;
  }

  const doc::Value& schemas_;
  std::vector<std::string_view> open_;
  std::size_t count_ = 0;
};

}  // namespace

bool Store::fits(const ResourceSelector& selector, const doc::Value& object) const {
  const bool converted =
      converts_environment_configs_ && doc::is_kind(object, doc::group_of(selector.api_version), "EnvironmentConfig");
  if (doc::kind_of(object) != selector.kind) return false;
  if (!converted && doc::api_version_of(object) != selector.api_version) return false;
  if (runs_reconciler(crossplane_)) {
    const std::string wanted = selector.namespace_name.value_or("");
    if ((selector.name || !wanted.empty()) && doc::namespace_of(object) != wanted) return false;
  }
  if (selector.name) return doc::name_of(object) == *selector.name;
  if (!selector.labels) return crossplane_ >= Release{2, 2, 1};
  return std::all_of(selector.labels->begin(), selector.labels->end(), [&](const auto& label) {
    const doc::Value* value = doc::labels_of(object).find(label.first);
    return value != nullptr && value->str() == label.second;
  });
}

doc::List Store::select(const ResourceSelector& selector) const {
  doc::List matches;
  if (runs_reconciler(crossplane_)) {
    std::map<std::string, const doc::Value*> by_name;
    for (const doc::Value& object : objects_) {
      if (fits(selector, object)) by_name[doc::namespace_of(object) + "/" + doc::name_of(object)] = &object;
    }
    for (const auto& [name, object] : by_name) matches.push_back(with_wire_numbers(*object));
    return matches;
  }
  for (const doc::Value& object : objects_) {
    if (fits(selector, object)) matches.push_back(with_wire_numbers(object));
  }
  std::stable_sort(matches.begin(), matches.end(),
                   [](const doc::Value& a, const doc::Value& b) { return doc::name_of(a) < doc::name_of(b); });
  if (selector.name && matches.size() > 1) matches.resize(1);
  return matches;
}

const doc::Value* Store::find_secret(std::string_view namespace_name, std::string_view name) const {
  const auto found = std::find_if(objects_.rbegin(), objects_.rend(), [&](const doc::Value& object) {
    return doc::is_kind(object, "", "Secret") && doc::name_of(object) == name &&
           doc::namespace_of(object) == namespace_name;
  });
  return found == objects_.rend() ? nullptr : &*found;
}

doc::Value find_openapi_schema(const std::vector<doc::Value>& documents, const SchemaSelector& selector) {
  for (const doc::Value& document : documents) {
    const doc::Value& schemas = document["components"]["schemas"];
    for (const auto& [name, schema] : schemas.entries()) {
      const doc::Value& kinds = schema["x-kubernetes-group-version-kind"];
      const doc::Value& kind = kinds.at(0);
      if (kinds.size() == 1 && kind["kind"].str() == selector.kind &&
          kind["group"].str() == doc::group_of(selector.api_version) &&
          kind["version"].str() == doc::version_of(selector.api_version)) {
        return with_wire_numbers(ReferenceExpander(schemas).named(name, 0));
      }
    }
  }
  return {};
}

}  // namespace crosscheck::compose
