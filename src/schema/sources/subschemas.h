#pragma once

#include "doc/value.h"

namespace crosscheck::schema {

/// Lets `change` edit each schema directly under `items`, `additionalProperties` and `properties`.
template <typename Change>
void for_each_subschema(doc::Value& schema, const Change& change) {
  for (const std::string_view keyword : {"items", "additionalProperties"}) {
    if (doc::Value* child = schema.find_mutable(keyword)) change(*child);
  }
  doc::Value* properties = schema.find_mutable("properties");
  for (std::size_t i = 0; properties != nullptr && i < properties->entries().size(); ++i)
    change(properties->mutable_value_at(i));
}

}  // namespace crosscheck::schema
