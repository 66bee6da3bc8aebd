#include <fmt/core.h>

#include "support/check.h"
#include "support/package_host.h"
#include "support/platform.h"
#include "support/program.h"
#include "support/xrd_text.h"

namespace crosscheck::test {
namespace {

constexpr const char* kShopFields =
    "spec: {type: object, required: [region], properties: {region: {type: string, enum: [eu, us]}}}";

constexpr const char* kCrateDefinition = R"(apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: crates.store.cloud.m.example.io}
spec:
  group: store.cloud.m.example.io
  scope: Namespaced
  names: {kind: Crate, plural: crates}
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, properties: {region: {type: string}, tier: {type: string, default: cold}}}
)";

constexpr const char* kShopCode = R"(import models.io.acme.v1 as acme
import models.io.example.cloudm.store.v1beta1 as store

_shop = acme.Shop {**option("params").oxr}
items = [store.Crate {
    metadata.name = "stock"
    spec.region = _shop.spec.region
}]
)";

std::string shop_template(std::string_view name) {
  return fmt::format(R"(apiVersion: v1
kind: ConfigMap
metadata:
  name: {0}
  annotations: {{gotemplating.fn.crossplane.io/composition-resource-name: {0}}}
data:
  region: {{{{ .observed.composite.resource.spec.region }}}}
)",
                     name);
}

/// A checkout with one XR, whose composition has one step and then function-auto-ready.
class ShopRepository : public CommittedPlatform {
 public:
  ShopRepository() {
    git({"rm", "-rq", "."});
    write("apis/definition.yaml", xrd_text("acme.io", "Shop", kShopFields));
    write("examples/shop.yaml",
          "apiVersion: acme.io/v1\nkind: Shop\nmetadata: {name: a, namespace: shop}\nspec: {region: eu}\n");
  }

  void compose_with(std::string_view function, std::string_view input = "null") const {
    write("apis/composition.yaml", fmt::format(R"(apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {{name: shop}}
spec:
  compositeTypeRef: {{apiVersion: acme.io/v1, kind: Shop}}
  mode: Pipeline
  pipeline:
    - {{step: main, functionRef: {{name: {}}}, input: {}}}
    - {{step: ready, functionRef: {{name: function-auto-ready}}}}
)",
                                               function, input));
  }

  /// Standard output, then standard error.
  std::string output_of(std::vector<std::string> arguments) const {
    arguments.emplace_back("--offline");
    const ProcessResult result = run(arguments);
    return result.out + result.err;
  }
  std::string rendered() const { return output_of({"render", "examples/shop.yaml", "apis/composition.yaml"}); }
  doc::Value validated() const { return report(); }
};

class KclProject : public ShopRepository {
 public:
  static constexpr const char* kCode = "functions/main/main.k";
  static constexpr const char* kModule =
      "[package]\nname = \"main\"\n\n[dependencies]\nmodels = { path = \"./model\" }\n";

  KclProject() {
    write("upbound.yaml", "spec: {repository: xpkg.example.org/acme/shop}\n");
    write("crds/crate.yaml", kCrateDefinition);
    write("functions/main/kcl.mod", kModule);
    write(kCode, kShopCode);
    fs::create_directory_symlink("../../.up/kcl/models", path() / "functions/main/model");
    compose_with("acme-shopmain");
  }
};

class MountedTemplates : public ShopRepository {
 public:
  MountedTemplates() {
    write("functions.yaml", R"(apiVersion: pkg.crossplane.io/v1
kind: Function
metadata: {name: templating}
spec:
  package: xpkg.crossplane.io/crossplane-contrib/function-go-templating:v0.11.0
  runtimeConfigRef: {name: mounts}
---
apiVersion: pkg.crossplane.io/v1
kind: Function
metadata: {name: function-auto-ready}
spec: {package: "xpkg.crossplane.io/crossplane-contrib/function-auto-ready:v0.7.0"}
)");
    write("apis/kustomization.yaml", R"(configMapGenerator:
  - name: shop-templates
    files: [parts/one.tmpl, second.tmpl=parts/two.tmpl]
    options: {disableNameSuffixHash: true}
)");
    for (const char* name : {"one", "two", "unlisted"})
      write(fmt::format("apis/parts/{}.tmpl", name), shop_template(name));
    mount("mountPath: /mnt/shop", "configMap: {name: shop-templates}");
    read_from("/mnt/shop");
  }

  void mount(std::string_view mount, std::string_view volume) const {
    write("runtime.yaml", fmt::format(R"(apiVersion: pkg.crossplane.io/v1beta1
kind: DeploymentRuntimeConfig
metadata: {{name: mounts}}
spec:
  deploymentTemplate:
    spec:
      selector: {{}}
      template:
        spec:
          containers: [{{name: package-runtime, volumeMounts: [{{name: code, {}}}]}}]
          volumes: [{{name: code, {}}}]
)",
                                      mount, volume));
  }

  void read_from(std::string_view path) const {
    compose_with("templating", fmt::format("{{apiVersion: gotemplating.fn.crossplane.io/v1beta1, kind: GoTemplate, "
                                           "source: FileSystem, fileSystem: {{dirPath: {}}}}}",
                                           path));
  }

  /// Which of the templates ran.
  std::string composed() const {
    const std::string output = rendered();
    std::vector<std::string> names;
    for (const char* name : {"one", "two", "unlisted"}) {
      if (has_substring(output, fmt::format("\n  name: {}\n", name))) names.emplace_back(name);
    }
    return join(names, " ");
  }
};

}  // namespace

TEST_CASE_FIXTURE(KclProject, "projects: a fresh clone renders, whatever has become of the link") {
  SUBCASE("it dangles") {}
  SUBCASE("there is none") { fs::remove(path() / "functions/main/model"); }
  SUBCASE("it is a plain file") {
    fs::remove(path() / "functions/main/model");
    write("functions/main/model", "../../.up/kcl/models");
  }
  commit();
  CHECK_MESSAGE(validated()["ok"] == true, output_of({"validate"}));
  CHECK_CONTAINS(rendered(), "  region: eu\n  tier: cold\n");
  CHECK(run({"explore", "--offline"}).status == 0);
  const TemporaryFolder shards;
  std::vector<std::string> merge = {"merge", "--format", "json"};
  for (const char* shard : {"1", "2"})
    merge.push_back(
        shards.write(fmt::format("{}.json", shard),
                     run({"validate", "--offline", "--format", "json", "--shard", fmt::format("{}/2", shard)}).out));
  CHECK(doc::parse_json(run(merge).out)["criteria"] == validated()["criteria"]);
  CHECK(git({"status", "--porcelain", "--ignored"}).empty());
}

TEST_CASE_FIXTURE(KclProject, "projects: models that were generated win") {
  std::string models = ".up/kcl/models";
  SUBCASE("behind the link") {}
  SUBCASE("with no link, where the project keeps them") {
    fs::remove(path() / "functions/main/model");
    fs::remove(path() / "upbound.yaml");
    write("crossplane-project.yaml", "spec: {repository: example.org/acme/shop, paths: {schemas: made}}\n");
    models = "made/kcl";
  }
  write(models + "/kcl.mod", "[package]\nname = \"models\"\n");
  write(models + "/io/acme/v1/shop.k", "schema Shop:\n    [str]: any\n");
  write(models + "/io/example/cloudm/store/v1beta1/crate.k",
        "schema Crate:\n    apiVersion = \"old/v1\"\n    kind = \"Crate\"\n    metadata: any\n    spec: any\n");
  CHECK_CONTAINS(rendered(), "apiVersion: old/v1");
}

TEST_CASE_FIXTURE(KclProject, "projects: a kind with no schema leaves the step unchecked") {
  fs::rename(path() / "crds", path() / ".crds");
  const doc::Value result = validated();
  CHECK(places_of(result, "render/unchecked") == "functions/main/main.k:5");
  CHECK_FALSE(has_substring(not_passing(result), ":fail"));
  CHECK_CONTAINS(rendered(), "up project build");
  CHECK_CONTAINS(output_of({"render", "examples/shop.yaml", "apis/composition.yaml", "--schema-location", ".crds"}),
                 "tier: cold");
}

TEST_CASE_FIXTURE(KclProject, "projects: a provider's model is held against the code only if the provider is pinned") {
  PackageHost host;
  const TemporaryFolder cache;
  const std::string image = "xpkg.crossplane.io/crossplane-contrib/provider-aws-store";
  host.publish(image, "v2.0.0",
               replace_all(replace_all(kCrateDefinition, "cloud.m.example.io", "aws.m.upbound.io"),
                           "region: {type: string}", "region: {type: string, minLength: 2}"));
  fs::remove_all(path() / "crds");
  edit(kCode, "io.example.cloudm", "io.upbound.awsm");
  const auto outcome = [&] {
    Invocation invocation{.arguments = {program_path(), "validate", "--format", "json"}, .directory = path()};
    invocation.environment = {{"CROSSCHECK_CACHE_DIR", cache.path()}};
    return not_passing(doc::parse_json(run_process(invocation).out));
  };
  CHECK(outcome().empty());
  SUBCASE("a field that it lacks") { edit(kCode, "spec.region =", "spec.zone ="); }
  SUBCASE("a value of another type") { edit(kCode, "_shop.spec.region", "1"); }
  SUBCASE("a value that is known only when it runs") {
    edit(kCode, "_shop.spec.region", "option(\"params\").oxr.spec");
  }
  SUBCASE("a failed check") { edit(kCode, "_shop.spec.region", "\"e\""); }
  CHECK_CONTAINS(outcome(), "render:unchecked");
  CHECK_FALSE(has_substring(outcome(), ":fail"));

  // A fault that no model has a part in is still one.
  const std::string code = read(kCode);
  edit(kCode, "items =", "_total = 1 + \"one\"\nitems =");
  CHECK_CONTAINS(outcome(), "render:fail");
  write(kCode, code);

  write("upbound.yaml", fmt::format(R"(apiVersion: meta.dev.upbound.io/v2alpha1
kind: Project
spec:
  repository: xpkg.example.org/acme/shop
  dependsOn: [{{provider: {}, version: v2.0.0}}]
)",
                                    image));
  CHECK_CONTAINS(outcome(), "render:fail");
}

TEST_CASE_FIXTURE(KclProject, "projects: outside a project nothing is generated") {
  fs::remove(path() / "upbound.yaml");
  CHECK_CONTAINS(output_of({"kcl", "run", "functions/main"}), "which does not exist");
}

TEST_CASE_FIXTURE(KclProject, "projects: a change to the code or to a schema is seen from the base") {
  commit();
  const std::vector<std::string> since = {"validate", "--changed-since", "HEAD"};
  CHECK(report(since)["targets"].empty());
  SUBCASE("the code") {
    const std::string place = edit(kCode, "spec.region =", "spec.regoin =");
    CHECK_CONTAINS(output_of(since), place);
    CHECK(report(since)["ok"] == false);
  }
  SUBCASE("a field of the CRD") {
    edit("crds/crate.yaml", "region:", "zone:");
    CHECK_CONTAINS(output_of(since), "functions/main/main.k:7");
  }
  SUBCASE("a default of the CRD") {
    edit("crds/crate.yaml", "cold", "warm");
    CHECK_CONTAINS(output_of({"diff", "--base", "HEAD"}), "spec.tier");
  }
}

TEST_CASE_FIXTURE(KclProject, "projects: code may import the file of one kind") {
  write("tests/shop/kcl.mod", kModule);
  write("tests/shop/main.k", "import models.io.acme.v1.shop\n\nit = shop.Shop {spec.region = \"eu\"}\n");
  CHECK_CONTAINS(output_of({"kcl", "run", "tests/shop"}), "kind: Shop");
}

TEST_CASE_FIXTURE(KclProject, "projects: the modules of tests compile and run") {
  write("tests/shop/kcl.mod", kModule);
  write("tests/shop/main.k", R"(import models.io.acme.v1 as acme
import models.io.upbound.dev.meta.v1alpha1 as meta

items = [meta.CompositionTest {
    metadata.name = "shop"
    spec.compositionPath = "apis/composition.yaml"
    spec.xr = acme.Shop {
        metadata.name = "shop"
        spec.region = "eu"
    }
}]
)");
  CHECK_MESSAGE(validated()["ok"] == true, output_of({"validate"}));
  CHECK_CONTAINS(output_of({"kcl", "run", "tests/shop"}), "kind: CompositionTest");
  const std::string place = edit("tests/shop/main.k", "\"eu\"", "\"mars\"");
  CHECK(places_of(validated(), "kcl/type") == place);
}

TEST_CASE_FIXTURE(ShopRepository, "projects: embedded Go templates") {
  const auto project = [&](std::string_view more) {
    write("crossplane-project.yaml",
          fmt::format("spec: {{repository: localhost:5000/acme/shop, paths: {{functions: code}}{}}}\n", more));
  };
  project("");
  write("code/main/00-names.tmpl", "{{ $name := \"first\" }}\n");
  write("code/main/10-map.yaml.gotmpl", replace_all(shop_template("map"), "  name: map", "  name: {{ $name }}"));
  write("code/other/map.gotmpl", shop_template("other"));
  compose_with("acme-shopmain");
  CHECK_CONTAINS(rendered(), "  name: first\n");
  CHECK_MESSAGE(validated()["ok"] == true, output_of({"validate"}));

  SUBCASE("a fault is found at its line") {
    const std::string place = edit("code/main/10-map.yaml.gotmpl", "\ndata:", "\ndta:");
    CHECK(places_of(validated(), "schema/unknown-field") == place);
  }
  SUBCASE("an input may name a part of the folder") {
    write("code/main/more/map.gotmpl", shop_template("part"));
    compose_with("acme-shopmain", "{source: FileSystem, fileSystem: {dirPath: /src/more}}");
    CHECK_CONTAINS(rendered(), "  name: part\n");
    CHECK_FALSE(has_substring(rendered(), "first"));
  }
  SUBCASE("a name with other punctuation") {
    compose_with("acme-shop-main");
    CHECK(findings_with(validated(), "render/embedded-name").at(0)["fix"] == "write `acme-shopmain`");
  }
  SUBCASE("another file in the folder") {
    write("code/main/README.md", "Hello\n");
    CHECK_CONTAINS(rendered(), "README.md ends neither");
  }
  SUBCASE("it is listed") {
    project(", functions: [{source: Directory, directory: {name: main}}]");
    CHECK_CONTAINS(rendered(), "  name: first\n");
  }
  SUBCASE("it is left out") {
    project(", functions: [{source: Directory, directory: {name: other}}]");
    CHECK_CONTAINS(rendered(), "leaves it out");
  }
  SUBCASE("a tarball takes its place") {
    project(", functions: [{source: Tarball, tarball: {name: main, pathPrefix: out/main}}]");
    CHECK_CONTAINS(rendered(), "is built from a tarball");
  }
}

TEST_CASE_FIXTURE(MountedTemplates, "mounted templates: a generator's files run, and findings are at their lines") {
  CHECK(composed() == "one two");
  CHECK_MESSAGE(validated()["ok"] == true, output_of({"validate"}));
  commit();
  const std::string place = edit("apis/parts/two.tmpl", "\ndata:", "\ndta:");
  CHECK(places_of(report({"validate", "--changed-since", "HEAD"}), "schema/unknown-field") == place);
}

TEST_CASE_FIXTURE(MountedTemplates, "mounted templates: a ConfigMap that is written out") {
  fs::remove(path() / "apis/kustomization.yaml");
  CHECK_CONTAINS(rendered(), "`shop-templates`, which is not in this repository");
  write("map.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: shop-templates}\ndata:\n  a.tmpl: |\n    " +
                        replace_all(shop_template("one"), "\n", "\n    "));
  CHECK(composed() == "one");
  const std::string place = edit("map.yaml", "    data:", "    dta:");
  CHECK(places_of(validated(), "schema/unknown-field") == place);
}

TEST_CASE_FIXTURE(MountedTemplates, "mounted templates: paths are those of the container") {
  read_from("/mnt");
  CHECK(composed() == "one two");
  read_from("/mnt/shop/second.tmpl");
  CHECK(composed() == "two");
  mount("mountPath: /mnt/shop/second.tmpl, subPath: one.tmpl", "configMap: {name: shop-templates}");
  CHECK(composed() == "one");
  read_from("/mnt/shop/");
  mount("mountPath: /mnt/shop",
        "projected: {sources: [{configMap: {name: shop-templates, items: [{key: second.tmpl, path: b}]}}]}");
  CHECK(composed() == "two");
}

TEST_CASE_FIXTURE(MountedTemplates, "mounted templates: what the function would not find never passes") {
  // A folder at the same path must not excuse it.
  write("mnt/shop/unlisted.tmpl", shop_template("unlisted"));
  SUBCASE("a file that the generator does not list") {
    read_from("/mnt/shop/unlisted.tmpl");
    CHECK_CONTAINS(not_passing(validated()), "render:fail");
    CHECK_CONTAINS(rendered(), "puts no file at /mnt/shop/unlisted.tmpl");
    write("overlay/kustomization.yaml", "configMapGenerator: [{name: shop-templates, behavior: merge}]\n");
    CHECK_CONTAINS(not_passing(validated()), "render:unchecked");
  }
  SUBCASE("an item in a folder, which is a link") {
    mount("mountPath: /mnt/shop", "configMap: {name: shop-templates, items: [{key: one.tmpl, path: more/a}]}");
    CHECK_CONTAINS(rendered(), "/mnt/shop/more is a link to a folder");
    read_from("/mnt/shop/more");
    CHECK(composed() == "one");
  }
  SUBCASE("a name with a hash") {
    edit("apis/kustomization.yaml", "true", "false");
    CHECK(places_of(validated(), "render/unchecked") == "apis/kustomization.yaml:2");
  }
  SUBCASE("a listed file that does not exist") {
    fs::remove(path() / "apis/parts/one.tmpl");
    CHECK(places_of(validated(), "render/unchecked") == "apis/kustomization.yaml:3");
  }
  SUBCASE("a file outside the checkout") {
    const TemporaryFolder outside;
    outside.write("one.tmpl", shop_template("one"));
    edit("apis/kustomization.yaml", "parts/one.tmpl", (outside.path() / "one.tmpl").native());
    CHECK_CONTAINS(rendered(), "outside the checkout");
  }
  SUBCASE("another function's runtime configuration") {
    fs::remove_all(path() / "mnt");
    edit("functions.yaml", "{name: mounts}", "{name: other}");
    CHECK_CONTAINS(not_passing(validated()), "render:unchecked");
  }
}

}  // namespace crosscheck::test
