#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.h"
#include "doc/path.h"
#include "doc/value.h"
#include "report/finding.h"
#include "report/rule.h"

namespace crosscheck::schema {

inline const report::Rule kUnknownFieldRule(
    {.id = "schema/unknown-field",
     .criterion = report::CriterionId::kSchema,
     .meaning = "The schema has no such field, so the API server rejects or drops it.",
     .fix = "Correct the spelling or the indentation."});
inline const report::Rule kScopeRule({.id = "schema/scope",
                                      .criterion = report::CriterionId::kSchema,
                                      .meaning = "The object's namespace does not suit the scope of its kind.",
                                      .fix = "Remove the namespace from a cluster-scoped object."});

/// Why a value is refused. Each has a rule id.
enum class Fault : std::uint8_t {
  kUnknownField,
  kType,
  kRequired,
  kEnum,
  kFormat,
  kPattern,
  kRange,
  /// Too long, or too many items or fields. Apart from `kRange` because it stops the API server before CEL.
  kTooLarge,
  kDuplicate,
  /// `anyOf`, `oneOf`, `not` and the like.
  kCombination,
  kMetadata,
  kScope,
  kQuantity,
  /// A rule of a built-in kind that its schema does not state.
  kInvalid,
  /// The same, where a flag of the API server can lift the rule.
  kClusterSetting,
  kCel,
  kUnservedVersion,
  kRemovedApi,
  /// Not a fault: something that we could not check.
  kUnchecked,
};

struct Violation {
  Fault fault = Fault::kInvalid;
  doc::Path path;
  /// The offending value, or for a missing field the map that lacks it.
  doc::Value value;
  /// What is wrong, without the path: "must be an integer, not a string".
  std::string message;
  std::string fix;
  /// The same as the API server words it after the path: "Required value".
  std::string server_detail;
  /// Where the schema states the rule.
  Origin rule_origin;
  /// Whether the object is refused depends on something that we cannot see. The message says what.
  bool conditional = false;
  /// Whoever put the value here should have encoded it, so the value's own source is not at fault.
  bool lacks_encoding = false;
  /// An unknown field that is like no known one.
  bool is_stray = false;
  report::Conversion conversion = report::Conversion::kNone;
};

/// Whether the API server refuses an object for it. The others are warnings.
bool is_refusal(const Violation& violation);

using Violations = std::vector<Violation>;

/// A finding at the offending field of `object`.
report::Finding to_finding(const Violation& violation, const doc::Value& object);

/// `spec.ports[0].name: Required value`, as the API server prints a field error.
std::string to_server_message(const Violation& violation);

}  // namespace crosscheck::schema
