#pragma once

#include <fmt/core.h>

#include <string>

namespace crosscheck::test {

struct OpenKind {
  std::string group;
  std::string version = "v1";
  std::string kind;
  std::string plural;
  std::string scope = "Namespaced";
  std::string category;
  bool has_status_subresource = false;
};

/// The YAML of a CRD whose objects may hold anything.
inline std::string open_crd(const OpenKind& kind) {
  return fmt::format(R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: {3}.{0}}}
spec:
  group: {0}
  scope: {4}
  names: {{kind: {2}, plural: {3}, categories: [{5}]}}
  versions:
  - name: {1}
    served: true
    storage: true
    subresources: {{{6}}}
    schema: {{openAPIV3Schema: {{type: object, x-kubernetes-preserve-unknown-fields: true}}}}
)",
                     kind.group, kind.version, kind.kind, kind.plural, kind.scope, kind.category,
                     kind.has_status_subresource ? "status: {}" : "");
}

}  // namespace crosscheck::test
