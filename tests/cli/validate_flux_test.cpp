#include <fmt/core.h>

#include "cli/flux_repository.h"
#include "support/check.h"
#include "support/platform.h"
#include "support/program.h"

namespace crosscheck::test {
namespace {

struct FluxPlatform : Platform {
  FluxPlatform() {
    write("shop/web.yaml",
          "apiVersion: platform.example.org/v1alpha1\nkind: WebApp\nmetadata: {name: cart, namespace: shop}\n"
          "spec:\n  image: registry.example.org/cart:1.0.0\n  replicas: ${count}\n");
  }
};

}  // namespace

TEST_SUITE("cluster") {
  TEST_CASE_FIXTURE(FluxPlatform, "validate: an XR is checked as Flux would apply it, at the line of its file") {
    write("clusters/shop.yaml", flux_kustomization("shop", "path: ./shop\n  postBuild: {substitute: {count: '3'}}"));
    CHECK(report()["ok"] == true);
    CHECK(report()["targets"].size() == 4);
    edit("clusters/shop.yaml", "'3'", "'500'");
    const doc::Value result = report();
    CHECK(not_passing(result) == "schema:fail");
    CHECK(place_of(result["findings"].items().back()) == "shop/web.yaml:6");
  }

  TEST_CASE_FIXTURE(FluxPlatform, "validate: an undefined variable is an error, unless the cluster may know it") {
    write("clusters/shop.yaml", flux_kustomization("shop", "path: ./shop\n  postBuild: {substitute: {other: x}}"));
    CHECK(places_of(report(), "deliver/undefined-variable") == "shop/web.yaml:6");
    CHECK(report({"validate", "--var", "count=2"})["ok"] == true);
    edit("clusters/shop.yaml", "substitute: {other: x}", "substituteFrom: [{kind: ConfigMap, name: vars}]");
    const doc::Value result = report();
    CHECK(findings_with(result, "deliver/cluster-variable").at(0)["severity"] == "note");
    CHECK(result["ok"] == true);
    write("clusters/vars.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: vars}\ndata: {count: '500'}\n");
    CHECK(not_passing(report()) == "schema:fail");
  }

  TEST_CASE_FIXTURE(
      FluxPlatform,
      "validate: paths must exist and dependsOn must lead somewhere, and another repository is unchecked") {
    write("clusters/all.yaml",
          flux_kustomization("a", "path: ./shpo") + flux_kustomization("b", "path: shop\n  dependsOn: [{name: c}]") +
              flux_kustomization("c", "path: shop\n  dependsOn: [{name: b}, {name: nobody}]") +
              flux_kustomization("d", "path: config/crd", "upstream") +
              "---\napiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: upstream}\n"
              "spec: {url: 'https://example.org/other'}\n");
    const doc::Value result = report();
    CHECK(findings_with(result, "deliver/missing-path").size() == 1);
    CHECK(findings_with(result, "deliver/missing-path").at(0)["fix"] == "did you mean `./shop`?");
    CHECK_CONTAINS(findings_with(result, "deliver/dependency-cycle").at(0)["message"].str(), "b -> c -> b");
    CHECK_CONTAINS(findings_with(result, "deliver/missing-dependency").at(0)["message"].str(), "`nobody`");
    CHECK(findings_with(result, "deliver/other-source").at(0)["severity"] == "warning");
  }

  TEST_CASE_FIXTURE(FluxRepository, "validate: each cluster has its own variables, patches and dependencies") {
    write("stack/apps.yaml", flux_kustomization("apps", "path: ./apps/${tier}\n  dependsOn: [{name: data}]"));
    write("apps/gold/map.yaml", config_map("settings", "port: ${port}"));
    for (const char* name : {"prod", "test"}) {
      write(fmt::format("clusters/{}/all.yaml", name),
            flux_kustomization(
                "stack",
                "path: stack\n  postBuild: {substitute: {tier: gold}}\n  patches:\n    - target: {name: apps}\n"
                "      patch: '- {op: add, path: /spec/postBuild, value: {substituteFrom: [{kind: ConfigMap, name: "
                "vars}]}}'") +
                flux_kustomization("data", "path: data") + config_map("vars", "port: http", "flux-system"));
    }
    write("data/map.yaml", config_map("data"));
    CHECK(report()["ok"] == true);
    edit("clusters/test/all.yaml", "port: http", "port: '80'");
    CHECK(places_of(report(), "schema/type") == "apps/gold/map.yaml:6");
    edit("clusters/prod/all.yaml", "name: data", "name: date");
    CHECK(findings_with(report(), "deliver/missing-dependency").at(0)["fix"] == "did you mean `date`?");
  }

  TEST_CASE_FIXTURE(FluxRepository,
                    "validate: a cluster's folder patches its roots, and is unchecked if it does not build") {
    write("apps/prod/map.yaml", config_map("a"));
    write("base/apps.yaml", flux_kustomization("apps", "path: apps/SET-ME"));
    write("clusters/prod/kustomization.yaml",
          "resources: [../../base/apps.yaml]\npatches:\n  - target: {name: apps}\n"
          "    patch: '- {op: add, path: /spec/path, value: apps/prod}'\n");
    CHECK(report()["ok"] == true);
    edit("base/apps.yaml", "SET-ME", "prod");
    edit("clusters/prod/kustomization.yaml", "apps.yaml]", "apps.yaml, gone.yaml]");
    CHECK(not_passing(report()) == "delivery:unchecked");
    CHECK(places_of(report(), "deliver/unchecked") == "clusters/prod/kustomization.yaml:1");
  }

  TEST_CASE_FIXTURE(FluxRepository, "validate: a bootstrapped root runs as it patches itself") {
    write("clusters/prod/flux-system/gotk-sync.yaml", flux_kustomization("flux-system", "path: ./clusters/prod"));
    write("clusters/prod/flux-system/kustomization.yaml", "resources: [gotk-sync.yaml]\n");
    write("clusters/prod/secret.yaml",
          "apiVersion: v1\nkind: Secret\nmetadata: {name: a, namespace: shop}\ndata: {key: "
          "'ENC[AES256_GCM,data:abc]'}\nsops: {mac: x}\n");
    CHECK(findings_with(report(), "deliver/not-decrypted").at(0)["severity"] == "error");
    write("clusters/prod/flux-system/kustomization.yaml",
          "resources: [gotk-sync.yaml]\npatches:\n  - target: {name: flux-system}\n"
          "    patch: '- {op: add, path: /spec/decryption, value: {provider: sops}}'\n");
    CHECK(report()["ok"] == true);
  }

  TEST_CASE_FIXTURE(FluxRepository,
                    "validate: a source that is not known to be this checkout is unchecked until it is named") {
    write("apps/map.yaml", config_map("a"));
    write("clusters/prod/all.yaml", flux_kustomization("apps", "path: apps", "platform") +
                                        flux_source("GitRepository", "platform",
                                                    "url: 'ssh://git@example.org:22/o/r.git', ref: {branch: develop}"));
    git({"remote", "add", "origin", "https://example.org/o/r"});
    git({"checkout", "-qb", "develop"});
    commit();
    CHECK(report()["ok"] == true);
    git({"checkout", "-q", "--detach"});
    CHECK(not_passing(report()) == "delivery:unchecked");
    write("crosscheck.yaml", "version: 1\nsources: {GitRepository/platform: .}\n");
    CHECK(report()["ok"] == true);

    write("clusters/prod/all.yaml",
          replace_all(flux_kustomization("apps", "path: ./", "bundle"), "GitRepository", "OCIRepository") +
              flux_source("OCIRepository", "bundle", "url: 'oci://example.org/bundle'"));
    CHECK(not_passing(report()) == "delivery:unchecked");
    write("crosscheck.yaml", "version: 1\nunchecked: [{path: clusters/prod/all.yaml, reason: another team's}]\n");
    CHECK(report()["ok"] == true);
    write("crosscheck.yaml", "version: 1\nsources: {'oci://example.org/bundle': apps}\n");
    write("apps/map.yaml", config_map("a", "port: 80"));
    CHECK(places_of(report(), "schema/type") == "apps/map.yaml:6");
  }

  TEST_CASE_FIXTURE(FluxRepository, "validate: what Flux would refuse in the objects that it builds") {
    write("clusters/prod/all.yaml", flux_kustomization("apps", "path: apps\n  postBuild: {substitute: {a: b}}"));
    const auto with = [&](const std::string& text) {
      write("apps/object.yaml", text);
      return report();
    };
    CHECK(places_of(with("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"), "deliver/no-namespace") ==
          "apps/object.yaml:3");
    CHECK(places_of(with(config_map("a", "run: |\n    echo\n    echo ${list[@]}")), "deliver/substitution") ==
          "apps/object.yaml:8");
    CHECK(places_of(with(flux_source("GitRepository", "a", "url: example.org")), "schema/pattern") ==
          "apps/object.yaml:5");
    CHECK(not_passing(with("apiVersion: example.org/v1\nkind: Widget\nmetadata: {name: a}\n")) == "schema:unchecked");
    CHECK(with(config_map("a", "run: echo $${HOME} $HOME"))["ok"] == true);
    edit("clusters/prod/all.yaml", "{a: b}", "{cluster-name: b}");
    CHECK_CONTAINS(findings_with(report(), "deliver/substitution").at(0)["message"].str(), "`cluster-name`");
  }

  TEST_CASE_FIXTURE(FluxRepository, "validate: before Flux 2.9 an undefined variable is empty") {
    write("clusters/prod/all.yaml", flux_kustomization("apps", "path: apps\n  postBuild: {substitute: {a: b}}"));
    write("apps/map.yaml", config_map("a", "key: x${nope}"));
    const auto severity_under = [&](const char* version) {
      write("flux.yaml",
            fmt::format("apiVersion: fluxcd.controlplane.io/v1\nkind: FluxInstance\nmetadata: {{name: flux}}\n"
                        "spec: {{distribution: {{version: {}}}, sync: {{path: clusters/prod}}}}\n",
                        version));
      return findings_with(report(), "deliver/undefined-variable").at(0)["severity"];
    };
    CHECK(severity_under("2.8.x") == "warning");
    CHECK(severity_under("2.x") == "error");
  }

  TEST_CASE_FIXTURE(FluxRepository,
                    "validate: two owners, a file that nothing takes in, and variables in another namespace") {
    write("clusters/prod/all.yaml",
          flux_kustomization("a", "path: apps") +
              flux_kustomization("b", "path: apps\n  postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}"));
    write("apps/kustomization.yaml", "resources: [map.yaml]\n");
    write("apps/map.yaml", config_map("vars"));
    write("apps/off/ks.yaml", flux_kustomization("off", "path: nowhere"));
    const doc::Value result = report();
    CHECK(result["ok"] == true);
    CHECK(places_of(result, "deliver/two-owners") == "apps/map.yaml:3");
    CHECK(places_of(result, "deliver/not-delivered") == "apps/off/ks.yaml:2");
    CHECK(findings_with(result, "deliver/variables-namespace").size() == 1);
  }

  TEST_CASE_FIXTURE(FluxPlatform, "validate: an XRD or a Composition that comes too late, or never") {
    edit("shop/web.yaml", "${count}", "2");
    write("apis/webapp/kustomization.yaml", "resources: [definition.yaml, composition.yaml]\n");
    const auto with = [&](const std::string& kustomizations) {
      write("clusters/prod/all.yaml", kustomizations);
      const doc::Value result = report();
      std::vector<std::string> messages;
      for (const char* rule : {"deliver/late-definition", "deliver/undelivered-definition"}) {
        for (const doc::Value& finding : findings_with(result, rule)) messages.push_back(finding["message"].str());
      }
      return join(messages, "; ");
    };
    const std::string shop = flux_kustomization("shop", "path: shop");
    CHECK(with(shop + flux_kustomization("apis", "path: apis/webapp")).empty());
    CHECK_CONTAINS(with(shop + flux_kustomization("apis", "path: apis/webapp\n  dependsOn: [{name: shop}]")),
                   "flux-system/apis, which waits for this");
    CHECK_CONTAINS(with(shop), "the repository has the XRD of WebApp, but nothing brings it");
    write("apis/webapp/kustomization.yaml", "resources: [definition.yaml]\n");
    CHECK_CONTAINS(with(shop + flux_kustomization("apis", "path: apis/webapp")), "nothing brings its Composition");
  }

  TEST_CASE_FIXTURE(Platform, "validate: a name of inline KCL that Flux replaces") {
    write("apis/database/kustomization.yaml", "resources: [composition.yaml]\n");
    write("clusters/prod/all.yaml",
          flux_kustomization("apis", "path: apis/database\n  postBuild: {substitute: {name: x, region: eu}}"));
    const std::string line =
        edit("apis/database/composition.yaml", "source: oci://registry.example.org/platform/database:1.0.0",
             "source: |\n            region = \"${region}\"\n            name = \"a\"\n            items = []\n        "
             "    _id = \"${name}\"");
    CHECK(places_of(report(), "deliver/substituted-code") == line);
  }

  TEST_CASE_FIXTURE(FluxRepository, "validate: --changed-since builds and reports only what reads the changed file") {
    for (const char* name : {"a", "b", "c"}) {
      write(fmt::format("clusters/prod/{}.yaml", name), flux_kustomization(name, fmt::format("path: apps/{}", name)));
      write(fmt::format("apps/{}/account.yaml", name),
            fmt::format("apiVersion: v1\nkind: ServiceAccount\nmetadata: {{name: {}, namespace: shop}}\n", name));
    }
    commit();
    const TemporaryFolder cache;
    const auto builds_after = [&](const char* flag) {
      const ProcessResult result = run_process({.arguments = {program_path(), "validate", flag},
                                                .directory = path(),
                                                .environment = {{"CROSSCHECK_CACHE_DIR", cache.path()}}});
      return std::pair(list_files(cache.path() / "builds-1", false).size(), result.out);
    };
    const std::size_t before = builds_after("--offline").first;
    edit("apps/b/account.yaml", "shop", "Shop");
    const auto [after, out] = builds_after("--changed-since=HEAD");
    CHECK(after == before + 1);
    CHECK_CONTAINS(out, "apps/b/account.yaml:3");
    CHECK_CONTAINS(out, "delivery  1 ");
  }

  TEST_CASE_FIXTURE(Platform, "validate: delivery.yaml is checked offline") {
    write("delivery.yaml",
          "version: 1\nkustomizations:\n  - name: apps\n    namespace_name: flux-system\n    scope: {cluster: {name: "
          "eu}}\n"
          "    spec:\n      source: {name: platform, namespace: flux-system}\n      interval: 1d\n      path: "
          "./nowhere\n");
    const doc::Value result = report();
    CHECK(places_of(result, "deliver/interval") == "delivery.yaml:8");
    CHECK(places_of(result, "deliver/missing-path") == "delivery.yaml:9");
    CHECK(not_passing(result) == "delivery:fail");
  }

  TEST_CASE_FIXTURE(FluxRepository, "validate: a text of several lines is not handed to kustomize as an address") {
    write("clusters/prod/apps.yaml", flux_kustomization("apps", "path: apps"));
    for (const char* key : {"resources", "generators", "patchesStrategicMerge"}) {
      write("apps/kustomization.yaml", fmt::format("{}: [\"file://{}?x=\\n\"]\n", key, path().string()));
      CHECK_CONTAINS(findings_with(report(), "deliver/unchecked").at(0)["message"].str(), "is not fetched");
    }
  }

  TEST_CASE_FIXTURE(FluxRepository, "validate: a hidden variable excuses only its own name, where it is substituted") {
    write("clusters/prod/a.yaml",
          flux_kustomization("a", "path: a\n  postBuild: {substituteFrom: [{kind: Secret, name: s}]}"));
    write("a/map.yaml", config_map("'a-${name}'"));
    CHECK(report()["ok"] == true);
    write("clusters/prod/b.yaml", flux_kustomization("b", "path: b"));
    write("b/map.yaml", config_map("'b-${name}'"));
    CHECK(places_of(report(), "schema/metadata") == "b/map.yaml:4");
  }

  TEST_CASE_FIXTURE(FluxRepository, "validate: a child cannot depend on a parent that waits for it") {
    write("apps/child.yaml", flux_kustomization("child", "path: child\n  dependsOn: [{name: apps}]"));
    write("child/map.yaml", config_map("a"));
    for (const std::string more : {"wait: false", "wait: true", "healthChecks: [{kind: Kustomization, name: child}]"}) {
      write("clusters/prod/apps.yaml", flux_kustomization("apps", "path: apps\n  " + more));
      CHECK(findings_with(report(), "deliver/dependency-cycle").empty() == (more == "wait: false"));
    }
  }

  TEST_CASE_FIXTURE(FluxRepository, "validate: a misspelt holder of variables and another cluster's source are named") {
    write("clusters/staging/source.yaml", flux_source("GitRepository", "platform", "url: 'https://example.org/a'") +
                                              flux_kustomization("apps", "path: apps"));
    write("clusters/prod/apps.yaml",
          flux_kustomization(
              "apps", "path: apps\n  postBuild: {substituteFrom: [{kind: ConfigMap, name: cluster-var}]}", "platform") +
              config_map("cluster-vars", "a: b", "flux-system"));
    write("apps/map.yaml", config_map("a"));
    CHECK(places_of(report(), "deliver/misspelt-from") == "clusters/prod/apps.yaml:10");
    CHECK(places_of(report(), "deliver/undefined-source") == "clusters/prod/apps.yaml:8");
  }

  TEST_CASE_FIXTURE(FluxRepository, "validate: what kustomize refuses has its line, and no literal of a Secret") {
    write("clusters/prod/apps.yaml", flux_kustomization("apps", "path: apps"));
    write("apps/map.yaml", config_map("a", "a: b\n  a: c"));
    CHECK(places_of(report(), "deliver/build") == "apps/map.yaml:7");
    write("apps/kustomization.yaml", "secretGenerator: [{name: a, literals: [password=swordfish, oops]}]\n");
    CHECK(report()["ok"] == false);
    CHECK_FALSE(has_substring(run({"validate"}).out, "swordfish"));
  }

  TEST_CASE_FIXTURE(FluxRepository, "validate: an XR is rendered with its Composition as Flux patches it") {
    write("clusters/prod/all.yaml",
          flux_kustomization("all", "path: all\n  postBuild: {substitute: {mode: ReadWriteOnce}}"));
    const fs::path example = source_directory() / "examples/testing";
    write("all/xrd.yaml", read_file(example / "apis/volume/definition.yaml"));
    write("all/composition.yaml", read_file(example / "apis/volume/composition.yaml"));
    write("all/functions.yaml", read_file(example / "functions.yaml"));
    write("all/xr.yaml", read_file(example / "examples/volume.yaml"));
    const std::string line = edit("all/composition.yaml", "[ReadWriteOnce]", "['${mode}']");
    CHECK(places_of(report(), "schema/enum").empty());
    edit("clusters/prod/all.yaml", "ReadWriteOnce", "Sometimes");
    CHECK(places_of(report(), "schema/enum") == line);
  }
}

}  // namespace crosscheck::test
