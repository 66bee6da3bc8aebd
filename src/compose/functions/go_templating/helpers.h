#pragma once

#include <memory>

#include "gotemplate/function.h"

namespace crosscheck::compose {

/// Sprig, and the functions that function-go-templating adds.
std::shared_ptr<const gotemplate::Functions> template_helpers();

}  // namespace crosscheck::compose
