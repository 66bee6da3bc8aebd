#pragma once

#include <vector>

#include "checks/reconcile/life.h"

/// How server-side apply differs from a create.
namespace crosscheck::checks {

/// The nulls under `value` that a create would drop, and that make an apply fail. `path` leads to `value`.
std::vector<doc::Path> refused_nulls(const doc::Value& value, const schema::Node& schema, doc::Path path = {});

/// The schema of a custom kind; null for any other, and for one that is malformed.
const schema::Node* custom_schema(const schema::Definition* definition);

/// Whether Flux may yet replace the value or its key.
bool awaits_variable(const schema::Violation& violation);

/// Makes warnings of the faults that a late resource may owe to what its providers did not supply here.
void excuse_missing_provider_data(const compose::ReadinessReport& life, schema::Verdict& verdict);

/// Makes warnings of the required fields that a resource lacks at first and gets later. `key` is the resource's.
void excuse_awaited_fields(const analysis::RenderTree& tree, std::string_view key, schema::Verdict& verdict);

/// The older Resources mode creates and patches, which drops an unknown field. One that seems misspelt stays an error.
void excuse_dropped_fields(const doc::Value& composition, schema::Verdict& verdict);

/// Whether a fault of a later reconcile is the composition's, and not that of the status which we made up for it.
bool is_independent_of_status(const Life& life, const schema::Violation& violation);

}  // namespace crosscheck::checks
