#pragma once

#include <string>
#include <string_view>

#include "gotemplate/value.h"

namespace crosscheck::compose {

/// The Go type that `getResourceCondition` returns.
inline constexpr std::string_view kConditionTypeName = "v2.Condition";

/// The template function `toYaml`, which is yaml.v3's encoder: four-space indent, and no folding of long lines.
std::string to_go_yaml(const gotemplate::Value& value);

}  // namespace crosscheck::compose
