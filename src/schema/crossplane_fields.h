#pragma once

#include "doc/value.h"
#include "schema/xrd.h"

namespace crosscheck::schema {

/// The schema of the CRD that Crossplane derives from one of an XRD's `spec.versions`, for the XR or the claim.
/// Like Crossplane, it keeps only some of the keywords at the root, at `spec` and at `status`.
doc::Value derive_crd_schema(const doc::Value& xrd, const doc::Value& version, Scope scope, bool claim);

}  // namespace crosscheck::schema
