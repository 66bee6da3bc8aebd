#pragma once

#include <memory>

#include "schema/engine/node.h"

namespace crosscheck::schema {

/// How far schemas may nest, through references too, when compiled and when applied.
inline constexpr int kMaxSchemaDepth = 1000;

/// Throws `Error` at a malformed keyword.
std::shared_ptr<const Graph> compile_schema(const doc::Value& schema, Dialect dialect,
                                            const JsonSchemaOptions& options = {});

}  // namespace crosscheck::schema
