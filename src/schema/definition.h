#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "doc/value.h"
#include "schema/engine/node.h"

namespace crosscheck::schema {

/// The syntax of a kind's names.
enum class NameRule : std::uint8_t { kSubdomain, kLabel, kRfc1035Label, kPathSegment };

/// One kind at one version.
class Definition {
 public:
  std::string group;
  std::string version;
  std::string kind;
  /// Empty unless a CRD gives it.
  std::string plural;
  Dialect dialect = Dialect::kCustomResource;
  NameRule name_rule = NameRule::kSubdomain;
  /// Nothing if the source does not say.
  std::optional<bool> namespaced;
  bool served = true;
  /// Made from an XRD.
  bool composite = false;
  /// A CRD's `subresources`.
  doc::Value subresources;
  /// Where the version is declared.
  Origin origin;
  /// The schema to compile, unless `prebuilt` is set.
  doc::Value schema;
  const Node* prebuilt = nullptr;

  /// Throws `Error` if the schema is malformed.
  const Node& root() const;
  /// The schema of a field. Null if there is none, or if the schema is malformed, which the check of objects reports.
  const Node* schema_at(const doc::Path& path = {}) const;

 private:
  Once<std::shared_ptr<const Graph>> graph_;
};

using Definitions = std::vector<std::shared_ptr<const Definition>>;

bool is_crd(const doc::Value& object);

/// Throws `Error` unless a CRD or XRD has a group, a kind and versions.
void require_kind_and_versions(const doc::Value& definition);

/// The kinds that a CRD, XRD or ManagedResourceDefinition defines; none for another object. Throws `Error`.
Definitions definitions_in(const doc::Value& object);

}  // namespace crosscheck::schema
