#pragma once

#include "schema/definition.h"
#include "schema/engine/collector.h"

namespace crosscheck::schema {

/// Checks the names, labels, annotations, owners and finalizers in the `metadata` of a whole object.
/// `composed` is as in `CheckOptions`.
void check_metadata(const doc::Value& object, const Definition& definition, bool composed, Collector& out);

/// The looser rules for an object inside a custom resource: it needs no name.
void check_embedded_resource(const doc::Value& object, const Trail& at, Collector& out);

void check_labels(const doc::Value& labels, const Trail& at, Collector& out);
void check_annotations(const doc::Value& annotations, const Trail& at, Collector& out);

/// The object's name, or one like those that the API server would generate for it. Empty if it can have none.
std::string effective_name(const doc::Value& object);

}  // namespace crosscheck::schema
