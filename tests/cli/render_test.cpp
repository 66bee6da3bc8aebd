#include "support/check.h"
#include "support/program.h"

namespace crosscheck::test {
namespace {

/// A repository whose composition runs a published KCL module that is also in `kcl/app`.
class RenderRepository {
 public:
  RenderRepository() {
    folder.write("xr.yaml", "apiVersion: example.org/v1\nkind: XApp\nmetadata: {name: demo}\nspec: {size: 2}\n");
    folder.write("composition.yaml", R"(apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: apps}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: XApp}
  mode: Pipeline
  pipeline:
  - step: app
    functionRef: {name: kcl}
    input:
      apiVersion: krm.kcl.dev/v1alpha1
      kind: KCLInput
      spec: {source: "oci://registry.invalid/acme-app:1.0.0"}
)");
    declare_function("function-kcl:v0.12.0");
    folder.write("kcl/app/kcl.mod", "[package]\nname = \"app\"\nversion = \"1.0.0\"\n");
    write_code(
        R"(items = [{apiVersion = "v1", kind = "ConfigMap", metadata.name = "web", data.size = str(option("params").oxr.spec.size)}])");
  }

  void declare_function(const std::string& package) const {
    folder.write(
        "functions.yaml",
        "apiVersion: pkg.crossplane.io/v1\nkind: Function\nmetadata: {name: kcl}\nspec: {package: example.com/" +
            package + "}\n");
  }

  void write_code(std::string_view code) const { folder.write("kcl/app/main.k", code); }

  ProcessResult render(std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {"render", "xr.yaml", "composition.yaml", "functions.yaml", "--offline"});
    return run_crosscheck(flags, folder.path());
  }

  TemporaryFolder folder;
};

TEST_CASE("render prints what Crossplane v2.2 prints, and says that it used local files") {
  const ProcessResult result = RenderRepository().render({"--crossplane-version", "v2.2"});
  CHECK(result.status == 0);
  CHECK(result.out == R"(---
apiVersion: example.org/v1
kind: XApp
metadata:
  name: demo
status:
  conditions:
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: 'Unready resources: web'
    reason: Creating
    status: "False"
    type: Ready
---
apiVersion: v1
data:
  size: "2"
kind: ConfigMap
metadata:
  annotations:
    crossplane.io/composition-resource-name: web
  labels:
    crossplane.io/composite: demo
  name: web
  ownerReferences:
  - apiVersion: example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: XApp
    name: demo
    uid: ""
)");
  CHECK_CONTAINS(result.err, "local module kcl/app");
}

TEST_CASE("render's flags add the full XR, results and context") {
  const RenderRepository repository;
  repository.folder.write("value.json", R"({"from": "file"})");
  const ProcessResult result = repository.render({"-xrc", "--context-files", "a=value.json;b=value.json",
                                                  "--context-values", R"(b={"x": "1,2"})", "--timeout", "5s"});
  const std::vector<doc::Value> documents = doc::parse_yaml(result.out);
  REQUIRE(documents.size() == 5);
  CHECK(documents[0]["spec"]["size"] == 2);
  CHECK(documents[2]["reason"] == "SelectComposition");
  CHECK(documents[4]["fields"] == yaml("{a: {from: file}, b: {x: '1,2'}}"));

  repository.folder.write("observed/all.yaml", result.out);
  CHECK(repository.render({"-o", "observed"}).status == 0);
}

TEST_CASE("render's exit status") {
  const RenderRepository repository;
  SUBCASE("1 when the code fails, with nothing on standard output") {
    repository.write_code("_a = 1\nassert _a == 2, \"too small\"\n");
    const ProcessResult result = repository.render();
    CHECK(result.status == 1);
    CHECK(result.out.empty());
    CHECK_CONTAINS(result.err, R"(pipeline step "app" returned a fatal result)");
    CHECK_CONTAINS(result.err, "kcl/app/main.k:2");
  }
  SUBCASE("0 with a warning when the tag is not the local version") {
    repository.folder.write("kcl/app/kcl.mod", "[package]\nname = \"app\"\nversion = \"1.1.0\"\n");
    const ProcessResult result = repository.render();
    CHECK(result.status == 0);
    CHECK_CONTAINS(result.err, "render/tag-mismatch");
  }
  SUBCASE("2 for a function that we lack") {
    repository.declare_function("function-python:v0.1.0");
    const ProcessResult result = repository.render();
    CHECK(result.status == 2);
    CHECK(result.out.empty());
    CHECK_CONTAINS(result.err, "step `app` is unchecked");
  }
  SUBCASE("2 when --verify has nothing to compare with") { CHECK(repository.render({"--verify"}).status == 2); }
  SUBCASE("2 for bad flags and files") {
    CHECK_CONTAINS(repository.render({"-a", "no-value"}).err, "KEY=VALUE");
    CHECK_CONTAINS(repository.render({"-e", "kcl"}).err, "no YAML files");
    CHECK_CONTAINS(repository.render({"--xrd", "xr.yaml"}).err, "xr.yaml:2");
    CHECK(repository.render({"--crossplane-version", "two"}).status == 2);
  }
}

}  // namespace
}  // namespace crosscheck::test
