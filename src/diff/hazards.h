#pragma once

#include <string>

#include "diff/fields.h"
#include "schema/catalog.h"

/// What a change to one resource destroys.
namespace crosscheck::diff {

/// For an object that is deleted, as `how` says. `object` is as the cluster has it, so its policy decides.
report::Findings removal_hazards(const std::string& how, const doc::Value& object);

/// For a resource that is composed under another key, which Crossplane deletes and creates again.
report::Finding renamed_key_hazard(const std::string& old_key, const doc::Value& before, const std::string& new_key,
                                   const doc::Value& after);

/// For a resource or an XR that is updated in place: its external name, its name, and its immutable fields.
report::Findings update_hazards(const doc::Value& before, const doc::Value& after, const schema::Catalog& catalog,
                                schema::CheckOptions options, const secrets::Mask& mask);

/// The errors of `verdict` that `known` lacks.
report::Findings new_errors(const schema::Verdict& verdict, const schema::Verdict& known);

}  // namespace crosscheck::diff
