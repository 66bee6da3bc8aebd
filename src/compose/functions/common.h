#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "compose/protocol.h"
#include "compose/releases.h"
#include "compose/render.h"

/// What function-kcl and function-go-templating do alike with the objects that their code gives.
namespace crosscheck::compose {

/// Reads and removes a readiness annotation. Throws `Error` unless it is `True`, `False` or `Unspecified`.
/// Returns whether there was one.
bool take_ready_annotation(Resource& resource, std::string_view annotation);

/// The line to edit for another composition key: where its text is written, unless that is in the XR.
Origin origin_of_key(const doc::Value& key, const Request& request);

/// Merges the `status` of an object that stands for the XR into the desired XR.
void merge_status(doc::Value& desired_xr, const doc::Value& object);

/// Adds the base64 `data` of a CompositeConnectionDetails object.
void add_connection_details(SecretData& details, const doc::Value& object);

/// `type`, `status`, `reason` and `message` from `fields`. Throws `Error` for a type that Crossplane reserves.
Condition read_condition(const doc::Value& fields, const doc::Value& target);

/// A requirement whose name and namespace are in the given fields. A name beats labels.
ResourceSelector read_selector(const doc::Value& requirement, std::string_view name_field,
                               std::string_view namespace_field);

/// A kind of object that is an instruction to the function, and the first release that has it.
struct MetaKind {
  std::string_view name;
  Release first;
};

/// Throws `Error` unless the pinned release has the object's kind.
void require_meta_kind(const doc::Value& object, std::span<const MetaKind> kinds, const Pin& pin);

/// The field of a meta object that holds its content. Throws `Error` if it is absent.
const doc::Value& meta_content(const doc::Value& object, std::string_view field);

}  // namespace crosscheck::compose
