#pragma once

#include <vector>

#include "policy/engine/object.h"
#include "report/finding.h"

namespace crosscheck::policy {

/// The fields that rules read and that Kubernetes could not decode: a string for a number, `1GB` for a quantity.
struct InvalidFields {
  report::Findings findings;
  bool wrong_type = false;
  bool bad_quantity = false;
  bool stops_polaris = false;  ///< It would read no further in the file.
};

InvalidFields find_invalid_fields(const Object& object, bool quirks);

}  // namespace crosscheck::policy
