#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "base/text.h"

namespace crosscheck::test {

/// The YAML of an XRD with the one version `v1`. `properties` are the lines of its schema's, not indented.
inline std::string xrd_text(std::string_view group, std::string_view kind, std::string_view properties) {
  std::string text = fmt::format(R"(apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {{name: {2}s.{0}}}
spec:
  group: {0}
  names: {{kind: {1}, plural: {2}s}}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
)",
                                 group, kind, to_lower_ascii(kind));
  for (const std::string_view line : split_lines(properties)) text += fmt::format("            {}\n", line);
  return text;
}

}  // namespace crosscheck::test
