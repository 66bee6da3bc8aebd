#pragma once

#include "policy/engine/object.h"

/// Polaris and kube-linter hand custom checks what comes out of Kubernetes' Go types, not what was written:
/// empty values are gone, quantities are strings, and fields that are structs are always there.
namespace crosscheck::policy {

doc::Value decoded_container(const doc::Value& container);
doc::Value decoded_pod_spec(const doc::Value& pod);

/// An object of a kind that has no Go type is returned as it is.
doc::Value decoded_object(const Object& object);

}  // namespace crosscheck::policy
