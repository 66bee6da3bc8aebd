#include "support/check.h"
#include "support/platform.h"

namespace crosscheck::test {
namespace {

struct ChangedPlatform : CommittedPlatform {
  std::string failing(std::vector<std::string> arguments = {}) const {
    arguments.insert(arguments.begin(), {"validate", "--changed-since", "HEAD"});
    return not_passing(report(arguments));
  }
};

}  // namespace

TEST_CASE_FIXTURE(ChangedPlatform, "changed since: an old fault is left out, until the baseline no longer excuses it") {
  edit(kOrders, "storageGB", "storageGigs");
  report({"validate", "--write-baseline", "baseline.json"});
  commit();
  CHECK(failing() == "");
  CHECK(failing({"--baseline", "baseline.json"}) == "");
  write("baseline.json", R"({"version": 1, "baseline": []})");
  CHECK_CONTAINS(failing({"--baseline", "baseline.json"}), "schema:fail");
}

TEST_CASE_FIXTURE(ChangedPlatform, "changed since: a composition loses its only example") {
  write("apis/database/second.yaml",
        replace_all(read("apis/database/composition.yaml"), "name: databases", "name: second"));
  write("examples/second.yaml", replace_all(read(kOrders), "name: orders", "name: second"));
  edit(kOrders, "spec:\n", "spec:\n  crossplane: {compositionRef: {name: databases}}\n");
  edit("examples/second.yaml", "spec:\n", "spec:\n  crossplane: {compositionRef: {name: second}}\n");
  commit();
  CHECK(failing() == "");
  edit("examples/second.yaml", "{name: second}}", "{name: databases}}");
  const doc::Value targets = report({"validate", "--changed-since", "HEAD"})["targets"];
  CHECK(targets.items().back()["composition"] == "second");
  CHECK(targets.items().back()["madeUp"] == true);
}

TEST_CASE_FIXTURE(ChangedPlatform, "changed since: line ends count where code sees them") {
  write("apis/database/kcl/script.sh", "a\n");
  write(kDatabase, "import file\n\nassert len(file.read(file.modpath() + \"/script.sh\")) == 2\n" + read(kDatabase));
  commit();
  CHECK(failing() == "");
  write("apis/database/kcl/script.sh", "a\r\n");
  CHECK_CONTAINS(failing(), "run:fail");
}

TEST_CASE_FIXTURE(ChangedPlatform, "changed since: Flux stops building an XR" * doctest::test_suite("cluster")) {
  write("flux.yaml",
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a, namespace: flux-system}\n"
        "spec: {interval: 5m, prune: true, path: ./live, sourceRef: {kind: GitRepository, name: flux-system}}\n");
  write("live/role.yaml",
        "apiVersion: platform.example.org/v1alpha1\nkind: IAMRole\nmetadata: {name: live, namespace: shop}\nspec: "
        "{policies: [ReadOnlyAccess]}\n");
  write("live/other.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: other, namespace: shop}\n");
  write("live/kustomization.yaml",
        "resources: [role.yaml, other.yaml]\npatches:\n- target: {kind: IAMRole}\n"
        "  patch: '- {op: add, path: /spec/serviceAccount, value: web}'\n");
  commit();
  REQUIRE(not_passing(report()) == "");
  edit("live/kustomization.yaml", "role.yaml, ", "");
  CHECK_CONTAINS(failing(), "schema:fail");
}

}  // namespace crosscheck::test
