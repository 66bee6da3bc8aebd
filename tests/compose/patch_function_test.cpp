#include "compose/bench.h"
#include "doc/object.h"

namespace crosscheck::compose {
namespace {

using namespace test;

void patch_step(Bench& bench, const std::string& body) {
  bench.step("patch-and-transform", "apiVersion: pt.fn.crossplane.io/v1beta1\nkind: Resources\n" + body);
}

/// Renders `spec.out` from `spec.in` through transforms or a policy, with one renderer for every case.
class Patcher {
 public:
  Patcher() { patch_step(bench_, "resources: [{name: a, base: {apiVersion: v1, kind: X}}]"); }

  doc::Value transformed(const std::string& in, const std::string& transforms) {
    return run(in, "transforms: [" + transforms + "]", "{}");
  }

  doc::Value merged(const std::string& old, const std::string& in, const std::string& policy) {
    return run(in, "policy: {toFieldPath: " + policy + "}", "{out: " + old + "}");
  }

 private:
  doc::Value run(const std::string& in, const std::string& settings, const std::string& base) {
    bench_.spec("in: " + in);
    doc::Value& step = bench_.input.composition.edit("spec").edit("pipeline").mutable_items().back();
    doc::Value& resource = step.edit("input").edit("resources").mutable_items().back();
    resource.edit("base").set("spec", yaml(base));
    resource.set("patches", yaml("[{fromFieldPath: spec.in, toFieldPath: spec.out, " + settings + "}]"));
    const RenderResult result = bench_.render();
    return result.status == RenderStatus::kFailed ? doc::Value("fatal") : result.resources.at(0).object["spec"]["out"];
  }

  Bench bench_;
};

std::string text_transform(const std::string& settings) { return "{type: string, string: {" + settings + "}}"; }
std::string convert_to(const std::string& settings) { return "{type: convert, convert: {toType: " + settings + "}}"; }

TEST_CASE("string transforms") {
  Patcher p;
  CHECK(p.transformed("3", text_transform("type: Format, fmt: '%d'")) == "%!d(float64=3)");
  CHECK(p.transformed("3", convert_to("int") + "," + text_transform("type: Format, fmt: '%03dGi'")) == "003Gi");
  CHECK(p.transformed("20000000000000000000000", text_transform("type: Format, fmt: '%v'")) == "2e+22");
  CHECK(p.transformed("straße é", text_transform("type: Convert, convert: ToUpper")) == "STRAßE É");
  CHECK(p.transformed("{b: 1, a: '<'}", text_transform("type: Convert, convert: ToJson")) == R"({"a":"\u003c","b":1})");
  CHECK(p.transformed("abc", text_transform("type: Convert, convert: ToSha1")) ==
        "a9993e364706816aba3e25717850c26c9cd0d89d");
  CHECK(p.transformed("Wikipedia", text_transform("type: Convert, convert: ToAdler32")) == "300286872");
  CHECK(p.transformed("aGk=", text_transform("type: Convert, convert: FromBase64")) == "hi");
  CHECK(p.transformed("'!'", text_transform("type: Convert, convert: FromBase64")) == "fatal");
  CHECK(p.transformed("[a, 1]", text_transform("type: Join, join: {separator: ', '}")) == "a, 1,");
  CHECK(p.transformed("a-b-c", text_transform("type: Replace, replace: {search: '-', replace: ''}")) == "abc");
  CHECK(p.transformed("a-b", text_transform("type: TrimSuffix, trim: '-b'")) == "a");
  CHECK(p.transformed("id-42", text_transform(R"(type: Regexp, regexp: {match: '-(\d+)', group: 1})")) == "42");
  CHECK(p.transformed("id", text_transform(R"(type: Regexp, regexp: {match: '\d'})")) == "fatal");
  CHECK(p.transformed("a", text_transform("fmt: '%s'")) == "fatal");
}

TEST_CASE("map, match, math and convert transforms") {
  Patcher p;
  CHECK(p.transformed("eu", "{type: map, map: {eu: [1]}}") == yaml("[1]"));
  CHECK(p.transformed("us", "{type: map, map: {eu: 1}}") == "fatal");
  const std::string match = "{type: match, match: {patterns: [{type: regexp, regexp: '^e', result: 1}], ";
  CHECK(p.transformed("eu", match + "}}") == 1);
  CHECK(p.transformed("us", match + "fallbackValue: 2}}") == 2);
  CHECK(p.transformed("us", match + "fallbackTo: Input}}") == "us");
  CHECK(p.transformed("us", "{type: match, match: {patterns: [{literal: us, result: 1}]}}") == "fatal");
  CHECK(p.transformed("1.5", "{type: math, math: {type: Multiply, multiply: 3}}") == 4.5);
  CHECK(p.transformed("2.9", "{type: math, math: {type: ClampMax, clampMax: 2}}") == 2.9);
  CHECK(p.transformed("1", "{type: math, math: {type: ClampMin, clampMin: 2}}") == 2);
  CHECK(p.transformed("2", convert_to("bool")) == false);
  CHECK(p.transformed("T", convert_to("bool")) == true);
  CHECK(p.transformed("'+7'", convert_to("int64")) == 7);
  CHECK(p.transformed("10000000", convert_to("string")) == "10000000");
  CHECK(p.transformed("1Ki", convert_to("float64, format: quantity")) == 1024);
  CHECK(p.transformed(R"('{"a": 1}')", convert_to("object, format: json")) == yaml("a: 1"));
  CHECK(p.transformed("{a: 1}", convert_to("string")) == "fatal");
}

TEST_CASE("merge policies") {
  Patcher p;
  const std::string old = "{a: old, empty: '', list: [1]}";
  const std::string in = "{a: new, empty: new, list: [1, 2], b: new}";
  CHECK(p.merged(old, "{b: new}", "Replace") == yaml("b: new"));
  CHECK(p.merged(old, in, "MergeObjects") == yaml("{a: old, empty: new, list: [1], b: new}"));
  CHECK(p.merged(old, in, "ForceMergeObjects") == yaml(in));
  CHECK(p.merged(old, in, "MergeObjectsAppendArrays") == yaml("{a: old, empty: new, list: [1, 1, 2], b: new}"));
  CHECK(p.merged("[1]", "[1, 2]", "AppendArray") == yaml("[1, 2]"));
  CHECK(p.merged("{a: 1, b: [1], c: {d: 1}}", "{a: 0, b: [], c: null}", "ForceMergeObjects") ==
        yaml("{a: 0, b: [], c: null}"));
  CHECK(p.merged("{a: 1, c: {d: 1}}", "{a: {b: 1}, c: 2}", "ForceMergeObjects") == yaml("{a: {b: 1}, c: 2}"));
  CHECK(p.merged("{a: 1}", "{a: {b: 1}, z: null}", "MergeObjects") == yaml("{a: 1}"));
  CHECK(p.merged("text", "[1]", "AppendArray") == "fatal");
}

TEST_CASE("patch sets, wildcards, combining and the environment") {
  Bench bench;
  bench.spec("{region: eu, size: 2}");
  patch_step(
      bench,
      R"(patchSets: [{name: common, patches: [{fromFieldPath: spec.region, toFieldPath: 'spec.rules[*].region'}]}]
environment: {patches: [{fromFieldPath: spec.size, toFieldPath: size}]}
resources:
- name: a
  base: {apiVersion: v1, kind: X, spec: {rules: [{region: x}, {other: z}]}}
  patches:
  - {type: PatchSet, patchSetName: common}
  - {fromFieldPath: spec.absent}
  - {fromFieldPath: spec.region, toFieldPath: 'metadata.labels[a.b/c]'}
  - type: CombineFromEnvironment
    toFieldPath: spec.text
    combine: {strategy: string, variables: [{fromFieldPath: size}], string: {fmt: '%dGi'}})");
  const RenderResult result = bench.rendered();
  const doc::Value& object = result.resources.at(0).object;
  CHECK(object["spec"] == yaml("{rules: [{region: eu}, {other: z}], text: 2Gi}"));
  CHECK(bench.line_of(doc::labels_of(object)["a.b/c"].slot()) == "patch-and-transform.yaml:11");
  CHECK(bench.line_of(doc::labels_of(object)["a.b/c"].origin()) == "xr.yaml:1");
  CHECK(result.context["apiextensions.crossplane.io/environment"]["size"] == 2);
}

TEST_CASE("a required field that is missing holds a new resource back") {
  Bench bench;
  patch_step(bench,
             "resources: [{name: a, base: {apiVersion: v1, kind: X}, patches: [{fromFieldPath: status.id, policy: "
             "{fromFieldPath: Required}}]}]");
  const RenderResult result = bench.rendered();
  CHECK(result.resources.empty());
  CHECK_CONTAINS(result.results.at(0).message, "not adding new composed resource \"a\"");
  CHECK(doc::condition_of(result.xr, "Ready")["status"] == "False");
  bench.observe("a", "{apiVersion: v1, kind: X}");
  CHECK(bench.rendered().resources.size() == 1);
}

TEST_CASE("observed resources give status, readiness and connection details") {
  Bench bench;
  bench.observe("a",
                "{apiVersion: v1, kind: X, spec: {writeConnectionSecretToRef: {name: s}}, status: {id: 7, state: up}}");
  bench.observe("b", "{apiVersion: v1, kind: X, status: {id: 7}}");
  bench.input.required_resources = {
      yaml("{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: default}, data: {pw: aGk=}}")};
  patch_step(bench, R"(resources:
- name: a
  base: {apiVersion: v1, kind: X}
  patches: [{type: ToCompositeFieldPath, fromFieldPath: status.id}]
  readinessChecks: [{type: MatchString, fieldPath: status.state, matchString: up}, {type: NonEmpty, fieldPath: status.id}]
  connectionDetails:
  - {name: password, type: FromConnectionSecretKey, fromConnectionSecretKey: pw}
  - {name: id, type: FromFieldPath, fromFieldPath: status.id}
- name: b
  base: {apiVersion: v1, kind: X}
  readinessChecks: [{type: MatchInteger, fieldPath: status.id, matchInteger: 7}])");
  const RenderResult result = bench.rendered();
  CHECK(result.xr["status"]["id"] == 7);
  CHECK(resource_of(result, "a").ready == Ready::kTrue);
  CHECK(resource_of(result, "demo-connection-secret").object["data"] == yaml("{password: aGk=, id: Nw==}"));
  // The real function sees every number as a float, so MatchInteger never holds.
  CHECK(resource_of(result, "b").ready == Ready::kUnspecified);
  CHECK_CONTAINS(result.results.at(0).message, "not a (int64) number");
}

TEST_CASE("a faulty patch is fatal at its line") {
  Bench bench;
  bench.spec("name: web");
  const std::string head = "resources:\n- name: a\n  base: {apiVersion: v1, kind: X}\n  patches:\n";
  SUBCASE("an unknown type") { patch_step(bench, head + "  - {type: FromComposite, fromFieldPath: spec.name}"); }
  SUBCASE("an unknown field") {
    patch_step(bench, head + "  - {fromFieldPath: spec.name, policy: {mergeOptions: {}}}");
  }
  SUBCASE("an unknown patch set") { patch_step(bench, head + "  - {type: PatchSet, patchSetName: none}"); }
  SUBCASE("a path through a string") { patch_step(bench, head + "  - {fromFieldPath: spec.name.first}"); }
  SUBCASE("a wildcard over nothing") {
    patch_step(bench, head + "  - {fromFieldPath: spec.name, toFieldPath: 'spec.a[*]'}");
  }
  SUBCASE("a huge index") { patch_step(bench, head + "  - {fromFieldPath: spec.name, toFieldPath: 'spec.a[1025]'}"); }
  const RenderResult result = bench.render();
  CHECK(bench.line_of(finding_of(result.findings, kFatalRule).origin) == "patch-and-transform.yaml:7");
}

TEST_CASE("the older Resources mode is converted") {
  Bench bench;
  bench.spec("{size: 3, tags: {b: x}}");
  bench.input.required_resources = {
      yaml("{apiVersion: apiextensions.crossplane.io/v1alpha1, kind: EnvironmentConfig, metadata: {name: env}, data: "
           "{zone: a}}")};
  bench.input.composition.set("spec", yaml(R"(
    compositeTypeRef: {apiVersion: example.org/v1, kind: XApp}
    environment: {environmentConfigs: [{ref: {name: env}}]}
    resources:
    - base: {apiVersion: v1, kind: X, metadata: null, spec: {tags: {a: x}}}
      connectionDetails: [{fromConnectionSecretKey: pw}]
      patches:
      - {fromFieldPath: spec.size, transforms: [{type: string, string: {fmt: '%dGi'}}]}
      - {fromFieldPath: metadata.name, unknown: pruned}
      - {fromFieldPath: spec.tags, policy: {mergeOptions: {keepMapValues: true}}}
      - {type: FromEnvironmentFieldPath, fromFieldPath: zone, toFieldPath: spec.zone})"));
  CHECK(resource_of(bench.rendered(), "resource-0").object["spec"] == yaml("{size: 3Gi, tags: {a: x, b: x}, zone: a}"));
}

}  // namespace
}  // namespace crosscheck::compose
