#pragma once

#include "doc/value.h"
#include "validate/outcome.h"
#include "validate/shards/places.h"

namespace crosscheck::validate::shards {

/// All of a work that the verdict and the report formats use.
doc::Value write_work(const Work& work, PlaceWriter& places);

/// The reverse. Throws `Error` for a value out of range.
Work read_work(const doc::Value& row, const PlaceReader& places);

}  // namespace crosscheck::validate::shards
