#pragma once

#include <string>
#include <string_view>

#include "doc/value.h"
#include "drift/assessment.h"
#include "support/check.h"

namespace crosscheck::test {

inline doc::Value managed(const doc::Value& desired, const doc::Value& observed,
                          std::string_view api_version = "x.azure.upbound.io/v1") {
  using doc::Value;
  return Value::map({{"apiVersion", api_version},
                     {"kind", "Thing"},
                     {"metadata", Value::map({{"name", "one"}})},
                     {"spec", Value::map({{"forProvider", desired}})},
                     {"status", Value::map({{"atProvider", observed}})}});
}

inline drift::Comparison compared(std::string_view desired, std::string_view observed,
                                  const drift::Settings& settings = {}) {
  return drift::assess(managed(yaml(desired), yaml(observed)), "", settings).comparison;
}

/// The drifted paths, with spaces between them.
inline std::string drifted_paths(const drift::Comparison& comparison) {
  std::string paths;
  for (const drift::Difference& entry : comparison.drift) paths += (paths.empty() ? "" : " ") + entry.name;
  return paths;
}

}  // namespace crosscheck::test
