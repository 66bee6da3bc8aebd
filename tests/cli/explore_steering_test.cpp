#include "support/check.h"
#include "support/platform.h"

namespace crosscheck::test {
namespace {

/// The `coverage` of exploring a composition of one step, whose XR has a free text `spec.mode`.
doc::Value coverage_of_step(const std::string& function, const std::string& input) {
  const Platform platform;
  platform.write("apis/knob/definition.yaml", R"(apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: knobs.example.org}
spec:
  group: example.org
  names: {kind: Knob, plural: knobs}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {mode: {type: string}}}}}
)");
  platform.write("apis/knob/composition.yaml", R"(apiVersion: pkg.crossplane.io/v1
kind: Function
metadata: {name: turn}
spec: {package: xpkg.crossplane.io/crossplane-contrib/)" +
                                                   function + R"(}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: knob}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Knob}
  mode: Pipeline
  pipeline:
    - step: turn
      functionRef: {name: turn}
      input:
)" + input);
  return platform.report({"explore", "knob", "--offline", "--runs", "150"})["coverage"].at(0);
}

TEST_CASE("explore: it tries what a template compares a field with") {
  const doc::Value coverage =
      coverage_of_step("function-go-templating", R"(        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            {{ $mode := .observed.composite.resource.spec.mode | default "" }}
            {{ if eq $mode "legacy-v1" }}{{ else if hasPrefix "beta-" $mode }}{{ end }}
            {{ if false }}{{ end }}
)");
  CHECK(coverage["file"] == "apis/knob/composition.yaml");
  CHECK(coverage["branches"] == 6);
  CHECK(coverage["missed"] == yaml("[{line: 23, column: 19, when: true}]"));
}

TEST_CASE("explore: it tries the keys of a map transform") {
  const doc::Value coverage =
      coverage_of_step("function-patch-and-transform", R"(        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: settings
            base: {apiVersion: v1, kind: ConfigMap}
            patches:
              - fromFieldPath: spec.mode
                toFieldPath: data.mode
                transforms: [{type: map, map: {legacy-v1: old}}]
)");
  CHECK(coverage["branches"] == 2);
  CHECK(coverage["taken"] == 2);
}

}  // namespace
}  // namespace crosscheck::test
