#pragma once

#include "doc/value.h"

namespace crosscheck::compose {

/// Whether a Composition lists its resources itself, as was possible before Crossplane v2.
bool is_resources_mode(const doc::Value& composition);

/// The pipeline that does what such a Composition did: environment-configs if it has an environment, then
/// patch-and-transform. Values keep their origins.
doc::List pipeline_for_resources_mode(const doc::Value& composition);

}  // namespace crosscheck::compose
