#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "doc/value.h"
#include "schema/violation.h"

namespace crosscheck::schema {

class Graph;

/// Says what is wrong with a value, or nothing if it is fine.
using KeywordCheck = std::function<std::optional<std::string>(const doc::Value& value)>;

/// A keyword beyond the standard's, such as `resourceMinimum`.
struct Keyword {
  std::string name;
  /// Called once for each use, with the keyword's value in the schema. May throw `Error`.
  std::function<KeywordCheck(const doc::Value& argument)> compile;
};

struct JsonSchemaOptions {
  bool check_formats = true;
  std::vector<Keyword> keywords = {};
};

/// JSON Schema, drafts 4 to 2020-12, with RE2 patterns and references within the document.
/// Immutable, cheap to copy, and safe to share between threads.
class JsonSchema {
 public:
  /// Throws `Error` at the line of a malformed keyword, a reference to another document, or a keyword that would
  /// otherwise be ignored silently (`unevaluatedProperties`, `unevaluatedItems`, dynamic references).
  explicit JsonSchema(const doc::Value& schema, const JsonSchemaOptions& options = {});

  /// Empty if the value is valid. Throws `Error` if references loop without end.
  Violations validate(const doc::Value& value) const;

 private:
  std::shared_ptr<const Graph> graph_;
};

}  // namespace crosscheck::schema
