#pragma once

#include <cstdint>
#include <functional>

#include "schema/engine/collector.h"
#include "schema/engine/node.h"

namespace crosscheck::schema {

/// The most times that a schema is applied to a value in one validation. References can make that exponential.
inline constexpr std::uint64_t kMaxValidationSteps = 5'000'000;

struct Validation {
  Dialect dialect = Dialect::kJsonSchema;
  /// Only what decoding into a Go type refuses: no required fields or enums.
  bool decode_only = false;
  /// Called for each map that is marked as an embedded resource.
  std::function<void(const doc::Value&, const Trail&)> on_embedded_resource = {};
};

/// Applies every keyword but the CEL rules. Throws `Error` at a limit or a malformed pattern.
void validate_value(const doc::Value& value, const Node& node, const Trail& at, const Validation& validation,
                    Collector& out);

/// What tells an item of a set or keyed list from the others, as JSON.
std::string item_identity(const doc::Value& item, const Node& list);

}  // namespace crosscheck::schema
