#pragma once

#include <string>
#include <string_view>

#include "doc/value.h"

/// The fields that every Kubernetes object has. An absent one reads as empty.
namespace crosscheck::doc {

const std::string& api_version_of(const Value& object);
const std::string& kind_of(const Value& object);
const std::string& name_of(const Value& object);
const std::string& namespace_of(const Value& object);
const Value& labels_of(const Value& object);
const Value& annotations_of(const Value& object);

/// `apps` for `apps/v1`; empty for `v1`.
std::string_view group_of(std::string_view api_version);
std::string_view version_of(std::string_view api_version);

bool is_kind(const Value& object, std::string_view group, std::string_view kind);

/// The entry of `status.conditions` with this type, or null.
const Value& condition_of(const Value& object, std::string_view type);

}  // namespace crosscheck::doc
