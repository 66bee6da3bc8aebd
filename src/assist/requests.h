#pragma once

#include <memory>

#include "doc/value.h"
#include "schema/engine/node.h"

/// Schemas that no file holds. `x-holds` marks a part whose fields the composition decides: `xr`, `environment`,
/// `resources` for a map by composition key, and `resource` under that.
namespace crosscheck::assist {

struct OwnSchema {
  doc::Value written;
  std::shared_ptr<const schema::Graph> compiled;
};

const OwnSchema& kcl_params_schema();
const OwnSchema& template_data_schema();
/// What every object has.
const OwnSchema& any_object_schema();

}  // namespace crosscheck::assist
