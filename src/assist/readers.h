#pragma once

#include <vector>

#include "assist/spot.h"

namespace crosscheck::assist {

/// Where code and patches read or write one of `fields`, and where examples and `base`s set it.
std::vector<Place> uses_of_fields(const analysis::Analysis& analysis, const Fields& fields);

}  // namespace crosscheck::assist
