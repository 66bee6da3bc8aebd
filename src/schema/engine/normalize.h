#pragma once

#include "schema/engine/collector.h"
#include "schema/engine/node.h"

namespace crosscheck::schema {

/// The most values that defaults may add to one object. Defaults that are lists of maps multiply.
inline constexpr std::size_t kMaxDefaultedValues = 1'000'000;

struct Normalization {
  /// Remove nulls that the schema neither allows nor defaults.
  bool drop_nulls = false;
  /// If set, unknown fields are reported to it and removed.
  Collector* unknown_fields = nullptr;
};

/// Applies defaults to a whole object, and what else the API server does before it validates. Throws `Error` at the
/// limit.
void normalize(doc::Value& object, const Node& root, const Normalization& steps);

}  // namespace crosscheck::schema
