#include "base/file_system.h"
#include "compose/bench.h"
#include "doc/object.h"

namespace crosscheck::compose {
namespace {

using namespace test;

constexpr std::string_view kConfigMapCode =
    R"(items = [{apiVersion = "v1", kind = "ConfigMap", metadata.name = "a", data = {x = "1"}, list = [1, 2]}])";

void set_source(Bench& bench, std::string_view source) {
  doc::Value& step = bench.input.composition.edit("spec").edit("pipeline").mutable_items().back();
  step.edit("input").edit("spec").set("source", bench.parse("source.yaml", source));
}

TEST_CASE("KCL sees sorted keys and whole numbers as integers") {
  Bench bench;
  bench.spec("{b: 2.0, a: 0.5}");
  bench.kcl(R"(_spec = option("params").oxr.spec
items = [{
  apiVersion = "v1", kind = "X", metadata.name = "a", env = option("env")
  seen = [k + typeof(v) for k, v in _spec if k != "crossplane"]
  params = [k for k in option("params")]
}])");
  const doc::Value object = bench.rendered().resources.at(0).object;
  CHECK(object["seen"] == yaml("[afloat, bint]"));
  CHECK(object["params"] == yaml("[ctx, dcds, dxr, extraResources, ocds, oxr, requiredResources]"));
  CHECK(object["env"] == doc::Value::map());
}

TEST_CASE("values keep their lines in the code and in the XR") {
  Bench bench;
  bench.spec("\nimage: nginx");
  bench.kcl(
      "items = [{\n  apiVersion = \"v1\", kind = \"X\", metadata.name = \"a\"\n  image = "
      "option(\"params\").oxr.spec.image\n}]");
  const doc::Value image = bench.rendered().resources.at(0).object["image"];
  CHECK(bench.line_of(image.slot()) == "main.k:3");
  CHECK(bench.line_of(image.origin()) == "xr.yaml:2");
}

TEST_CASE("errors in KCL are fatal at their line") {
  Bench bench;
  SUBCASE("at run time") { bench.kcl("_a = 1\nassert _a == 2, \"too small\""); }
  SUBCASE("when compiling") { bench.kcl("_a = 1\nitems = [_b]"); }
  SUBCASE("an item that is no resource") { bench.kcl("items = [\n  1\n]"); }
  SUBCASE("a bad ready mark") {
    bench.kcl("items = [{kind = \"X\"\n  metadata.annotations = {\"krm.kcl.dev/ready\" = \"yes\"}}]");
  }
  const RenderResult result = bench.render();
  CHECK(result.status == RenderStatus::kFailed);
  CHECK(result.failure.starts_with(R"(pipeline step "kcl0" returned a fatal result: )"));
  CHECK(bench.line_of(result.findings.at(0).origin) == "main.k:2");
}

TEST_CASE("two items with one key") {
  Bench bench;
  const std::string_view code = R"(_a = {apiVersion = "v1", kind = "ConfigMap", metadata.name = "web"}
_items = [_a]
_items += [_a]
items = _items)";
  SUBCASE("are fatal") {
    bench.kcl(code, "Resources");
    const RenderResult result = bench.render();
    CHECK_CONTAINS(result.failure,
                   R"(multiple composed resources with name "web" returned: ConfigMap/web and ConfigMap/web)");
    const report::Finding& finding = finding_of(result.findings, kDuplicateKeyRule);
    CHECK(bench.line_of(finding.origin) == "main.k:3");
    CHECK(bench.line_of(finding.related.at(0).origin) == "main.k:2");
  }
  SUBCASE("are reported though an older function lets the last win") {
    bench.kcl(code, "Resources", "v0.11.0");
    const RenderResult result = bench.rendered();
    CHECK(has_finding(result.findings, kDuplicateKeyRule));
    CHECK(has_finding(result.findings, report::RuleId("render/older-kcl")));
  }
}

TEST_CASE("text that ends any item but the last loses its newline") {
  Bench bench;
  bench.kcl(
      R"(items = [{kind = "X", metadata.name = n, first = "a\n", last = t} for n, t in {a = "x\n", b = "x \n", c = "x\n"}])");
  const RenderResult result = bench.rendered();
  CHECK(resource_of(result, "a").object["first"] == "a\n");
  CHECK(resource_of(result, "a").object["last"] == "x");
  CHECK(resource_of(result, "b").object["last"] == "x \n");
  CHECK(resource_of(result, "c").object["last"] == "x\n");
  CHECK(has_finding(result.findings, report::RuleId("render/not-an-object")));
}

TEST_CASE("each target treats an earlier resource in its own way") {
  Bench bench;
  bench.kcl(kConfigMapCode);
  const std::string_view change = R"(items = [{apiVersion = "v2", metadata.name = "a", data = {y = "2"}, list = [9]}])";
  const auto object_after = [&](std::string_view target) {
    bench.kcl(change, target);
    doc::Value object = resource_of(bench.rendered(), "a").object;
    object.erase("metadata");
    return object;
  };
  SUBCASE("Default") { CHECK(object_after("Default") == yaml("{apiVersion: v2, data: {'y': '2'}, list: [9]}")); }
  SUBCASE("Resources") {
    CHECK(object_after("Resources") == yaml("{apiVersion: v2, kind: ConfigMap, data: {'y': '2'}, list: [9]}"));
  }
  SUBCASE("PatchDesired") {
    CHECK(object_after("PatchDesired") ==
          yaml("{apiVersion: v1, kind: ConfigMap, data: {x: '1', 'y': '2'}, list: [9, 2]}"));
  }
  SUBCASE("a patch for nothing") {
    bench.kcl(R"(items = [{metadata.name = "b"}])", "PatchDesired");
    CHECK_CONTAINS(bench.render().failure, "found 0 / 1 patches");
  }
  SUBCASE("XR") {
    bench.kcl("status = {size = 3}", "XR");
    CHECK(bench.rendered().xr["status"]["size"] == 3);
  }
}

TEST_CASE("meta kinds") {
  Bench bench;
  bench.input.context = yaml("shared: {a: 1}");
  bench.input.required_resources = bench.parse_all(R"(
{apiVersion: v1, kind: ConfigMap, metadata: {name: b, labels: {use: it}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {use: it}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: c}})");
  bench.kcl(R"(_p = option("params")
_meta = "meta.krm.kcl.dev/v1alpha1"
items = [
  {apiVersion = _meta, kind = "ExtraResources", requirements.maps = {apiVersion = "v1", kind = "ConfigMap", matchLabels.use = "it"}}
  {apiVersion = _meta, kind = "RequiredResources", requirements.none = {apiVersion = "v1", kind = "ConfigMap", name = "z"}}
  {apiVersion = _meta, kind = "Context", data.shared.b = 2}
  {apiVersion = _meta, kind = "CompositeConnectionDetails", data.user = "cm9vdA=="}
  {apiVersion = _meta, kind = "Events", events = [{event = {type = "Warning", message = "careful"}}]}
  {apiVersion = _meta, kind = "Conditions", conditions = [{condition = {type = "Up", status = s}} for s in ["True", "False"]]}
  _p.dxr | {status = {found = [r.Resource.metadata.name for r in _p.extraResources?.maps or []], none = _p.requiredResources?.none}}
])");
  const RenderResult result = bench.rendered();
  CHECK(result.resources.empty());
  CHECK(result.xr["status"]["found"] == yaml("[a, b]"));
  CHECK(result.xr["status"]["none"] == doc::Value::list());
  CHECK(result.context == yaml("shared: {a: 1, b: 2}"));
  CHECK(result.connection_details.at("user") == "root");
  CHECK(result.result_documents.at(1)["message"] == R"(Pipeline step "kcl0": careful)");
  CHECK(doc::condition_of(result.xr, "Up")["status"] == "True");
}

TEST_CASE("requirements that never settle are an error") {
  Bench bench;
  bench.kcl(R"(_key = "k" + "".join([k for k in option("params").extraResources])
items = [{apiVersion = "meta.krm.kcl.dev/v1alpha1", kind = "ExtraResources", requirements = {"${_key}" = {kind = "X"}}}])");
  CHECK_CONTAINS(bench.render().failure, "requirements didn't stabilize after the maximum number of iterations (5)");
}

TEST_CASE("an oci source runs from the local module that it was published from") {
  Bench bench;
  const fs::path folder = bench.folder.write("kcl/app/main.k", kConfigMapCode).parent_path();
  bench.options.local_source = [&](std::string_view source) {
    return match_local_module(bench.sources.files(), source, {{folder, "app", "1.2.0"}});
  };
  bench.options.offline = true;
  bench.kcl("", "Default", "v0.12.0");
  SUBCASE("with the same version") {
    set_source(bench, "oci://registry.invalid/crossplane-app:1.2.0");
    const RenderResult result = bench.rendered();
    CHECK(result.steps.at(0).kcl_module == folder);
    CHECK(result.steps.at(0).kcl_version == kcl::Version::k0_12_3);
    CHECK(has_finding(result.findings, report::RuleId("render/local-module")));
    CHECK_FALSE(report::has_failure(result.findings));
  }
  SUBCASE("with another") {
    set_source(bench, "oci://registry.invalid/crossplane-app?tag=1.1.0");
    const RenderResult result = bench.rendered();
    CHECK(bench.line_of(finding_of(result.findings, kTagMismatchRule).origin) == "source.yaml:1");
  }
  SUBCASE("or is unchecked") {
    set_source(bench, "oci://registry.invalid/other:1.0.0");
    const RenderResult result = bench.render();
    CHECK(result.status == RenderStatus::kUnchecked);
    CHECK_CONTAINS(result.steps.at(0).unchecked, "registry.invalid/other");
  }
}

TEST_CASE("a path source is read only inside the repository") {
  Bench bench;
  bench.sources.files().confine();
  bench.sources.files().add_checkout(bench.folder.path());
  bench.folder.write("code/main.k", kConfigMapCode);
  const TemporaryFolder outside;
  outside.write("main.k", kConfigMapCode);
  bench.kcl("");
  set_source(bench, "./code");
  CHECK(bench.rendered().resources.size() == 1);
  set_source(bench, outside.path().string());
  CHECK(bench.render().status == RenderStatus::kUnchecked);
}

TEST_CASE("an embedded function renders when its models are there") {
  Bench bench;
  bench.folder.write("upbound.yaml", "spec: {repository: xpkg.example.com/acme/platform}");
  bench.folder.write("functions/app/kcl.mod",
                     "[package]\nname = \"app\"\n[dependencies]\nmodels = { path = \"./model\" }\n");
  bench.folder.write("functions/app/main.k", "import models.core\nitems = [core.Thing {}]\n");
  fs::create_directory_symlink("../../.up/models", bench.folder.path() / "functions/app/model");
  bench.input.composition.edit("spec").set("pipeline", yaml("[{step: app, functionRef: {name: acme-platformapp}}]"));
  SUBCASE("present") {
    bench.folder.write(".up/models/kcl.mod", "[package]\nname = \"models\"\n");
    bench.folder.write(".up/models/core/thing.k",
                       "schema Thing:\n    apiVersion = \"v1\"\n    kind = \"Thing\"\n    metadata = {name = \"a\"}\n");
    CHECK(doc::kind_of(bench.rendered().resources.at(0).object) == "Thing");
  }
  SUBCASE("a dangling link") {
    const RenderResult result = bench.render();
    CHECK(result.status == RenderStatus::kUnchecked);
    CHECK_CONTAINS(result.steps.at(0).unchecked, "link");
  }
}

TEST_CASE("code that is only a placeholder for a build is unchecked") {
  for (const char* source : {"$KCL_CODE\n", "${code}"}) {
    Bench bench;
    bench.kcl(source);
    CHECK_CONTAINS(bench.render().steps.at(0).unchecked, "placeholder");
  }
  Bench bench;
  bench.kcl("$type = missing");
  CHECK(bench.render().status == RenderStatus::kFailed);
}

TEST_CASE("with no Function, a step whose input has an unknown apiVersion is known by its name") {
  Bench bench;
  bench.input.composition.edit("spec").set("pipeline", yaml(R"(
    - step: code
      functionRef: {name: contrib-function-kcl}
      input: {apiVersion: krm.kcl.io/v1, kind: KCLInput, spec: {source: "items = []"}})"));
  const RenderResult result = bench.rendered();
  CHECK(result.steps.at(0).builtin == &kKcl);
  CHECK_CONTAINS(result.findings.at(0).message, "taken for function-kcl");
}

TEST_CASE("a misspelt input field is fatal, as in the real function") {
  Bench bench;
  bench.step("kcl", "spec:\n  sorce: a = 1");
  const RenderResult result = bench.render();
  CHECK(bench.line_of(finding_of(result.findings, kFatalRule).origin) == "kcl.yaml:2");
  CHECK_CONTAINS(result.findings.at(0).fix, "`source`");
}

}  // namespace
}  // namespace crosscheck::compose
