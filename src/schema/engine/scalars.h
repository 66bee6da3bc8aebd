#pragma once

#include "schema/engine/collector.h"
#include "schema/engine/node.h"

namespace crosscheck::schema {

/// One value under one schema.
struct Subject {
  const doc::Value& value;
  const Node& node;
  const Trail& at;
  Dialect dialect;
};

/// False if the value has the wrong type, which makes the other keywords moot.
bool check_type(const Subject& subject, Collector& out);
void check_choices(const Subject& subject, Collector& out);
void check_string(const Subject& subject, Collector& out);
void check_number(const Subject& subject, Collector& out);
/// The number of items of a list, or entries of a map.
void check_count(const Subject& subject, Collector& out);

}  // namespace crosscheck::schema
