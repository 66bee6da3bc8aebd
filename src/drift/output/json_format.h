#pragma once

#include "doc/value.h"
#include "drift/assessment.h"

namespace crosscheck::drift {

/// One entry of `resources`.
doc::Value resource_json(const Assessment& assessment);
doc::Value identity_json(const Identity& identity);

}  // namespace crosscheck::drift
