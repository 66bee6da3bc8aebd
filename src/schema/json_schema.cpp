#include "schema/json_schema.h"

#include "schema/engine/compile.h"
#include "schema/engine/validator.h"

namespace crosscheck::schema {

JsonSchema::JsonSchema(const doc::Value& schema, const JsonSchemaOptions& options)
    : graph_(compile_schema(schema, Dialect::kJsonSchema, options)) {}

Violations JsonSchema::validate(const doc::Value& value) const {
  Collector collector;
  validate_value(value, graph_->root(), Trail(), {Dialect::kJsonSchema}, collector);
  return std::move(collector.violations);
}

}  // namespace crosscheck::schema
