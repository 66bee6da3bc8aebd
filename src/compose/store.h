#pragma once

#include <string_view>
#include <vector>

#include "compose/crossplane_version.h"
#include "compose/protocol.h"
#include "doc/value.h"

namespace crosscheck::compose {

/// How many values a schema may have once its references are written out.
inline constexpr std::size_t kMaxSchemaValues = 1'000'000;

/// The objects that stand in for a cluster during a render.
class Store {
 public:
  /// A cluster serves an EnvironmentConfig at whichever version is asked for, and `crossplane render` does not.
  explicit Store(Release crossplane, bool converts_environment_configs = false)
      : crossplane_(crossplane), converts_environment_configs_(converts_environment_configs) {}

  void add(const doc::Value& object) { objects_.push_back(object); }

  /// The answer to a function's requirement.
  doc::List select(const ResourceSelector& selector) const;

  /// Null if there is none.
  const doc::Value* find_secret(std::string_view namespace_name, std::string_view name) const;

 private:
  bool fits(const ResourceSelector& selector, const doc::Value& object) const;

  Release crossplane_;
  bool converts_environment_configs_;
  std::vector<doc::Value> objects_;
};

/// The schema of a kind in OpenAPI v3 documents, with its references written out; null if none has it.
doc::Value find_openapi_schema(const std::vector<doc::Value>& documents, const SchemaSelector& selector);

}  // namespace crosscheck::compose
