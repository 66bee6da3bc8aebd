#include <fmt/core.h>

#include "support/check.h"
#include "support/platform.h"

namespace crosscheck::test {
namespace {

std::string flux_kustomization(std::string_view name, std::string_view more, std::string_view source = "flux-system") {
  return fmt::format(
      "---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {}, namespace: "
      "flux-system}}\n"
      "spec:\n  interval: 5m\n  prune: true\n  sourceRef: {{kind: GitRepository, name: {}}}\n  {}\n",
      name, source, more);
}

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
      "validate: paths must exist and dependsOn must lead somewhere, but another repository is only a note") {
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
    CHECK(findings_with(result, "deliver/other-source").at(0)["severity"] == "note");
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
}

}  // namespace crosscheck::test
