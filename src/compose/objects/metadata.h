#pragma once

#include <string>
#include <string_view>

#include "compose/protocol.h"
#include "doc/value.h"

/// Object metadata and conditions, read and written as Kubernetes' and Crossplane's libraries do.
namespace crosscheck::compose {

inline constexpr std::string_view kResourceNameAnnotation = "crossplane.io/composition-resource-name";
/// What code tells its function about a resource.
inline constexpr std::string_view kKclReadyAnnotation = "krm.kcl.dev/ready";
inline constexpr std::string_view kKclNameAnnotation = "krm.kcl.dev/composition-resource-name";
inline constexpr std::string_view kTemplateReadyAnnotation = "gotemplating.fn.crossplane.io/ready";
inline constexpr std::string_view kTemplateNameAnnotation = "gotemplating.fn.crossplane.io/composition-resource-name";
inline constexpr std::string_view kCompositeLabel = "crossplane.io/composite";
inline constexpr std::string_view kClaimNameLabel = "crossplane.io/claim-name";
inline constexpr std::string_view kClaimNamespaceLabel = "crossplane.io/claim-namespace";
inline constexpr std::string_view kEnvironmentKey = "apiextensions.crossplane.io/environment";
inline constexpr std::string_view kExtraResourcesKey = "apiextensions.crossplane.io/extra-resources";
inline constexpr std::string_view kRenderApiVersion = "render.crossplane.io/v1beta1";
/// The time of every condition in rendered output.
inline constexpr std::string_view kConditionTime = "2024-01-01T00:00:00Z";
/// Stands for the namespace that an example is applied to, if it names none. Policy would object to `default`.
inline constexpr std::string_view kSomeNamespace = "some-ns";

/// The first entry of a label or annotation map that is not a string. One makes the whole map read as empty.
const doc::Entry* first_non_string(const doc::Value& map);

/// Null if the annotation is absent or the map is unreadable.
const doc::Value* find_annotation(const doc::Value& object, std::string_view name);
const std::string& label_of(const doc::Value& object, std::string_view name);

void remove_annotation(doc::Value& object, std::string_view name);

/// Adds to `metadata.labels` or `metadata.annotations`, which is emptied first if it is unreadable.
void add_to_metadata(doc::Value& object, std::string_view map_name, std::string_view key, std::string_view value);

/// Sets `metadata.FIELD`, or removes it if `value` is empty. An unchanged field keeps its origin.
void set_metadata(doc::Value& object, std::string_view field, const doc::Value& value);

/// The owner reference that has `controller: true`, or null.
const doc::Value& controller_of(const doc::Value& object);

/// The `data` of a Secret, decoded, with its `stringData`. Throws `Error`.
SecretData secret_data_of(const doc::Value& secret);

/// Replaces the condition of the same type in `status.conditions`, or appends it.
void set_condition(doc::Value& object, const Condition& condition);

/// Cuts `status.conditions` down to Crossplane's fields, at `kConditionTime`. An object with no status is left alone.
void normalize_conditions(doc::Value& object);

/// Whether Crossplane keeps the condition type for itself. The reconciler keeps two more than the functions do.
bool is_system_condition(std::string_view type, bool in_reconciler = false);

/// Gives an environment the apiVersion and kind that functions add when it has neither.
void name_environment(doc::Value& environment);

}  // namespace crosscheck::compose
