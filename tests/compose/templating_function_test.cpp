#include "compose/bench.h"
#include "doc/object.h"

namespace crosscheck::compose {
namespace {

using namespace test;

constexpr std::string_view kManifestHead =
    "apiVersion: v1\nkind: X\nmetadata:\n  annotations:\n    {{ setResourceNameAnnotation \"a\" }}\n";

/// What an action prints, for an XR with this `spec.in`.
std::string printed_by(Bench& bench, const std::string& action, std::string_view in = "in: null") {
  bench.spec(in);
  bench.go_template(std::string(kManifestHead) + "{{ $in := .observed.composite.resource.spec.in }}\nout: {{ " +
                    action + " | toJson }}");
  return bench.rendered().resources.at(0).object["out"].str();
}

TEST_CASE("toYaml writes as Go's yaml.v3") {
  Bench bench;
  CHECK(printed_by(bench, "toYaml $in", R"(in:
    a10: [1, 2.5, "yes", "", "a: b", null, {}, [], [x], {k: {z: 1}, l: [1], t: "x\ny"}]
    a9: "first\n\tsecond\n\n"
    a9b: " lead\nx"
    a9-: "\nx"
    long: a very long line that goes on and on and on, well past the eighty columns at which others fold
    odd: "space \nbreak")") == R"(a9: |+
    first
    	second

a9b: |4-
     lead
    x
a9-: |4-
    x
a10:
    - 1
    - 2.5
    - "yes"
    - ""
    - 'a: b'
    - null
    - {}
    - []
    - - x
    - k:
        z: 1
      l:
        - 1
      t: |-
        x
        y
long: a very long line that goes on and on and on, well past the eighty columns at which others fold
odd: "space \nbreak"
)");
}

TEST_CASE("the function's own helpers") {
  Bench bench;
  bench.observe("db", "{apiVersion: v1, kind: X, status: {conditions: [{type: Ready, status: 'True', reason: Up}]}}");
  SUBCASE("conditions") {
    CHECK(
        printed_by(
            bench,
            R"(printf "%s %s" (getResourceCondition "Ready" .observed.resources.db).Reason (getResourceCondition "Other" (getComposedResource . "db")).Status)") ==
        "Up Unknown");
  }
  SUBCASE("a condition as YAML") {
    CHECK(printed_by(bench, R"(getResourceCondition "Ready" .observed.resources.db | toYaml)") ==
          "type: Ready\nstatus: \"True\"\nlasttransitiontime: \"0001-01-01T00:00:00Z\"\nreason: Up\nmessage: "
          "\"\"\nobservedgeneration: 0\n");
  }
  SUBCASE("absent things") {
    CHECK(printed_by(bench, R"(list (getComposedResource . "no") (getExtraResources . "no") | toJson)") ==
          "[null,null]");
  }
  SUBCASE("whole numbers") {
    CHECK(printed_by(bench, R"(printf "%T %v" $in $in)", "in: 10000000") == "int64 10000000");
  }
  SUBCASE("fromYaml") { CHECK(printed_by(bench, R"(fromYaml "{a: yes, b: 010}" | toJson)") == R"({"a":"yes","b":8})"); }
  SUBCASE("credentials") {
    bench.input.credentials = {
        yaml("{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: ns}, data: {pw: aGk=}}")};
    bench.go_template(std::string(kManifestHead) + R"(out: {{ (getCredentialData . "db").pw | toString }})");
    bench.input.composition.edit("spec")
        .edit("pipeline")
        .mutable_items()
        .back()
        .set("credentials", yaml("[{name: db, source: Secret, secretRef: {name: s, namespace: ns}}]"));
    CHECK(bench.rendered().resources.at(0).object["out"] == "hi");
    bench.input.credentials.clear();
    CHECK(bench.render().status == RenderStatus::kUnchecked);
  }
}

TEST_CASE("a template's values point at its lines and at the XR") {
  Bench bench;
  bench.spec("\nimage: nginx");
  bench.go_template(
      std::string(kManifestHead) +
      "{{- range until 3 }}\nk{{ . }}: v\n{{- end }}\nimage: {{ .observed.composite.resource.spec.image }}");
  const doc::Value object = bench.rendered().resources.at(0).object;
  CHECK(bench.line_of(object["k2"].slot()) == "template.tmpl:7");
  CHECK(bench.line_of(object["image"].slot()) == "template.tmpl:9");
  CHECK(bench.line_of(object["image"].origin()) == "xr.yaml:2");
}

TEST_CASE("a faulty template is fatal at its line") {
  Bench bench;
  const std::string head(kManifestHead);
  SUBCASE("an unknown function") { bench.go_template(head + "a: {{ env \"HOME\" }}"); }
  SUBCASE("a failing function") { bench.go_template(head + "a: {{ fail \"no\" }}"); }
  SUBCASE("invalid YAML") { bench.go_template(head + "a: b: c"); }
  SUBCASE("a trimmed separator") { bench.go_template(head + "--- {{- \"kind: Y\" }}"); }
  SUBCASE("an annotation that is no string") { bench.go_template(head + "    port: 80"); }
  SUBCASE("no resource name") { bench.go_template("\n\n\n\n\nkind: X"); }
  const RenderResult result = bench.render();
  CHECK(bench.line_of(finding_of(result.findings, kFatalRule).origin) == "template.tmpl:6");
}

TEST_CASE("a template can set the XR's status, ask for resources and write the context") {
  Bench bench;
  bench.input.required_resources = {
      yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: ns}, data: {a: b}}")};
  bench.go_template(R"(apiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1
kind: ExtraResources
requirements: {maps: {apiVersion: v1, kind: ConfigMap, matchName: c, namespace: ns}}
---
apiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1
kind: Context
data: {shared: 1}
---
apiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1
kind: ClaimConditions
conditions: [{type: Up, status: "False", reason: Down}]
---
apiVersion: example.org/v1
kind: XApp
metadata: {annotations: {gotemplating.fn.crossplane.io/ready: "False"}}
status: {found: "{{ range getExtraResources . "maps" }}{{ .resource.data.a }}{{ end }}"})");
  const RenderResult result = bench.rendered();
  CHECK(result.xr["status"]["found"] == "b");
  CHECK(doc::condition_of(result.xr, "Up")["reason"] == "Down");
  CHECK(doc::condition_of(result.xr, "Ready")["status"] == "False");
  CHECK(result.context["shared"] == 1);
  CHECK(result.context["apiextensions.crossplane.io/extra-resources"]["maps"]["items"].size() == 1);
}

TEST_CASE("two manifests with one name are reported, though the last wins") {
  Bench bench;
  bench.go_template(std::string(kManifestHead) + "---\n" + std::string(kManifestHead));
  const RenderResult result = bench.rendered();
  CHECK(bench.line_of(finding_of(result.findings, kDuplicateKeyRule).origin) == "template.tmpl:7");
}

TEST_CASE("templates come from a folder of the repository") {
  Bench bench;
  bench.folder.write("templates/a.tmpl", "{{ define \"value\" }}7{{ end }}");
  bench.folder.write("templates/.hidden", "{{");
  const fs::path file =
      bench.folder.write("templates/b.tmpl", std::string(kManifestHead) + "out: {{ include \"value\" . }}");
  bench.step("go-templating", "{source: FileSystem, fileSystem: {dirPath: '" + file.parent_path().string() + "'}}");
  const doc::Value out = bench.rendered().resources.at(0).object["out"];
  CHECK(out == 7);
  CHECK(bench.line_of(out.slot()) == "b.tmpl:6");
  bench.step("go-templating", "{source: FileSystem, fileSystem: {dirPath: /not/here}}");
  CHECK(bench.render().status == RenderStatus::kUnchecked);
}

}  // namespace
}  // namespace crosscheck::compose
