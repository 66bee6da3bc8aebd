#include "cli/flux_repository.h"
#include "support/check.h"
#include "support/program.h"

namespace crosscheck::test {
namespace {

constexpr const char* kClaim =
    "---\napiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data, namespace: shop}\n"
    "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n";

/// `pruned ConfigMap/a, added Service/b`, of the first cluster.
std::string fates_of(const doc::Value& result) {
  std::vector<std::string> fates;
  for (const doc::Value& row : result["clusters"].at(0)["objects"].items())
    fates.push_back(
        fmt::format("{} {}/{}", row["action"].str(), row["object"]["kind"].str(), row["object"]["name"].str()));
  std::sort(fates.begin(), fates.end());
  return join(fates, ", ");
}

/// flux-system, then apps, then store.
struct DeliveredRepository : FluxRepository {
  DeliveredRepository() {
    write("clusters/prod/flux-system/gotk-sync.yaml", flux_kustomization("flux-system", "path: ./clusters/prod"));
    write("clusters/prod/apps.yaml", flux_kustomization("apps", "path: apps"));
    write("apps/map.yaml", config_map("settings", "replicas: '1'"));
    write("apps/store.yaml", flux_kustomization("store", "path: store"));
    write("store/map.yaml", config_map("store"));
    write("store/claim.yaml", kClaim);
    commit();
  }

  void remove(const char* file) const { fs::remove(path() / file); }
  doc::Value gate() const { return report({"diff", "--base", "HEAD", "--fail-on", "destructive"}); }
};

}  // namespace

TEST_SUITE("cluster") {
  TEST_CASE_FIXTURE(DeliveredRepository, "diff: objects are added, changed and pruned, and only data is destructive") {
    CHECK(report({"diff", "--base", "HEAD"})["ok"] == true);
    edit("apps/map.yaml", "'1'", "'2'");
    write("store/map.yaml", config_map("other"));
    CHECK(fates_of(gate()) == "added ConfigMap/other, changed ConfigMap/settings, pruned ConfigMap/store");
    CHECK(gate()["ok"] == true);
    CHECK(report({"diff", "--base", "HEAD"})["ok"] == false);
    remove("store/claim.yaml");
    CHECK(places_of(gate(), "diff/deletion") == "HEAD:store/claim.yaml:2");
    const std::string comment = run({"diff", "--base", "HEAD", "--format", "markdown"}).out;
    CHECK(comment.find("**destructive**") < comment.find("- PersistentVolumeClaim/shop/data"));
    CHECK(comment.find("- PersistentVolumeClaim/shop/data") < comment.find("# ConfigMap/shop/settings"));
  }

  TEST_CASE_FIXTURE(DeliveredRepository, "diff: a deleted Kustomization takes along what its own settings say") {
    const auto fates_with = [&](const char* from, const char* to) {
      git({"checkout", "-q", "--", "."});
      write("apps/store.yaml", replace_all(flux_kustomization("store", "path: store"), from, to));
      write("README.md", to);
      commit();
      remove("apps/store.yaml");
      return fates_of(gate());
    };
    const char* const all = "pruned ConfigMap/store, pruned Kustomization/store, pruned PersistentVolumeClaim/data";
    const char* const none =
        "orphaned ConfigMap/store, orphaned PersistentVolumeClaim/data, pruned Kustomization/store";
    CHECK(fates_with("5m", "6m") == all);
    CHECK(fates_with("prune: true", "prune: false") == none);
    CHECK(fates_with("prune: true", "prune: false\n  deletionPolicy: Delete") == all);
    CHECK(fates_with("prune: true", "prune: true\n  deletionPolicy: Orphan") == none);
    CHECK(fates_with("prune: true", "prune: true\n  suspend: true") == none);
  }

  TEST_CASE_FIXTURE(DeliveredRepository,
                    "diff: a deletion is followed down, and a child's file that stays is no cluster") {
    remove("clusters/prod/apps.yaml");
    const doc::Value result = gate();
    CHECK(result["clusters"].size() == 1);
    CHECK(result["summary"]["objects"]["pruned"] == 5);
    CHECK(result["ok"] == false);
  }

  TEST_CASE_FIXTURE(DeliveredRepository, "diff: a Namespace takes along what others apply, marked or not") {
    edit("store/claim.yaml", "name: data", "name: data, annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}");
    write("apps/space.yaml", "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n");
    commit();
    remove("store/claim.yaml");
    CHECK(fates_of(gate()) == "orphaned PersistentVolumeClaim/data");
    remove("apps/space.yaml");
    CHECK_CONTAINS(fates_of(gate()), "pruned Namespace/shop, pruned PersistentVolumeClaim/data");
  }

  TEST_CASE_FIXTURE(DeliveredRepository, "diff: a move is destructive unless the new owner goes first") {
    fs::rename(path() / "store/claim.yaml", path() / "apps/claim.yaml");
    CHECK(fates_of(gate()) == "moved PersistentVolumeClaim/data");
    CHECK(findings_with(gate(), "diff/moved").at(0)["destructive"] == true);
    edit("apps/store.yaml", "path: store", "path: store\n  dependsOn: [{name: apps}]");
    CHECK(gate()["ok"] == true);
  }

  TEST_CASE_FIXTURE(DeliveredRepository,
                    "diff: what fails or is suspended prunes nothing, and what is not built is unchecked") {
    remove("store/claim.yaml");
    write("store/kustomization.yaml", "resources: [claim.yaml]\n");
    CHECK(fates_of(gate()).empty());
    CHECK(places_of(gate(), "diff/broken-build") == "store/kustomization.yaml:1");
    CHECK(gate()["ok"] == false);
    remove("store/kustomization.yaml");
    edit("apps/store.yaml", "path: store", "path: store\n  suspend: true");
    CHECK(fates_of(gate()) == "changed Kustomization/store, held PersistentVolumeClaim/data");

    write("apps/other.yaml",
          flux_kustomization("other", "path: config", "other") +
              flux_source("GitRepository", "other", "url: 'https://example.org/other', ref: {tag: v1}"));
    commit();
    CHECK(gate()["ok"] == true);
    edit("apps/other.yaml", "tag: v1", "tag: v2");
    CHECK(gate()["summary"]["unchecked"] == 1);
  }

  TEST_CASE_FIXTURE(DeliveredRepository,
                    "diff: a value that drops a chart's volume, or a new release name, is destructive") {
    write("charts/db/Chart.yaml", "apiVersion: v2\nname: db\nversion: 1.0.0\n");
    write("charts/db/templates/claim.yaml",
          "{{ if .Values.disk }}\n" + replace_all(kClaim, "name: data", "name: db") + "{{ end }}\n");
    write("charts/db/templates/secret.yaml",
          "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {key: {{ .Values.key }}}\n");
    write("apps/db.yaml", helm_release("db", "values: {disk: true, key: k}\n  valuesFrom: []"));
    edit("charts/db/templates/secret.yaml", "{{ .Values.key }}", "{{ randAlpha 9 }} ");
    commit();
    CHECK(fates_of(gate()).empty());
    edit("apps/db.yaml", "disk: true", "disk: false");
    CHECK(fates_of(gate()) == "changed HelmRelease/db, changed Secret/db, pruned PersistentVolumeClaim/db");
    edit("apps/db.yaml", "disk: false, key: k}", "disk: true, key: k}\n  releaseName: other");
    CHECK_CONTAINS(findings_with(gate(), "diff/deletion").at(0)["message"].str(), "uninstalled and installed again");
  }

  TEST_CASE_FIXTURE(DeliveredRepository, "diff: a Secret's value is not shown where a chart copies it") {
    write("charts/db/Chart.yaml", "apiVersion: v2\nname: db\nversion: 1.0.0\n");
    write("charts/db/templates/map.yaml", config_map("db", "region: {{ .Values.region }}"));
    write("apps/db.yaml", helm_release("db", "valuesFrom: [{kind: Secret, name: db}]") +
                              "---\napiVersion: v1\nkind: Secret\nmetadata: {name: db, namespace: flux-system}\n"
                              "stringData: {values.yaml: 'region: eu-west-1'}\n");
    commit();
    edit("apps/db.yaml", "eu-west-1", "eu-west-2");
    CHECK(fates_of(gate()) == "changed ConfigMap/db, changed Secret/db");
    CHECK_FALSE(has_substring(doc::to_json(gate()), "eu-west"));
  }

  TEST_CASE_FIXTURE(CommittedPlatform,
                    "diff: an XR that Flux prunes loses its managed resources, and one that it leaves does not") {
    write("examples/kustomization.yaml", "resources: [orders-db.yaml, storefront.yaml]\n");
    write("clusters/prod/apps.yaml", flux_kustomization("apps", "path: examples"));
    commit();
    const std::vector<std::string> gate = {"diff", "--base", "HEAD", "--fail-on", "destructive"};
    edit("examples/kustomization.yaml", "orders-db.yaml, ", "");
    CHECK(fates_of(report(gate)) == "pruned Database/orders");
    CHECK(findings_with(report(gate), "diff/deletion").at(0)["object"]["kind"] == "Instance");
    fs::remove(path() / kOrders);
    edit("clusters/prod/apps.yaml", "prune: true", "prune: false");
    CHECK(fates_of(report(gate)) == "changed Kustomization/apps, orphaned Database/orders");
    CHECK(report(gate)["ok"] == true);
  }

  TEST_CASE_FIXTURE(DeliveredRepository, "diff: a change to a hidden variable that is used is unchecked") {
    write("apps/secret.yaml",
          "apiVersion: v1\nkind: Secret\nmetadata: {name: vars, namespace: flux-system}\nstringData: {tenant: blue, "
          "unused: one}\n");
    edit("apps/store.yaml", "path: store", "path: store\n  postBuild: {substituteFrom: [{kind: Secret, name: vars}]}");
    edit("store/claim.yaml", "name: data", "name: 'data-${tenant}'");
    commit();
    edit("apps/secret.yaml", "unused: one", "unused: two");
    CHECK(gate()["ok"] == true);
    edit("apps/secret.yaml", "blue", "green");
    CHECK(gate()["ok"] == false);
    CHECK(findings_with(gate(), "diff/unchecked").size() == 1);
  }

  TEST_CASE_FIXTURE(DeliveredRepository, "diff: a Flux patch of a Composition deletes what it no longer composes") {
    const fs::path example = source_directory() / "examples/testing";
    write("store/xrd.yaml", read_file(example / "apis/volume/definition.yaml"));
    write("store/composition.yaml", read_file(example / "apis/volume/composition.yaml"));
    write("store/functions.yaml", read_file(example / "functions.yaml"));
    write("store/xr.yaml", read_file(example / "examples/volume.yaml"));
    commit();
    CHECK(gate()["ok"] == true);
    edit("apps/store.yaml", "path: store",
         "path: store\n  patches:\n  - target: {kind: Composition}\n"
         "    patch: '- {op: replace, path: /spec/pipeline/0/input/resources/0/name, value: other}'");
    CHECK(findings_with(gate(), "diff/renamed-key").size() == 1);
    git({"checkout", "apps/store.yaml"});
    remove("store/composition.yaml");
    CHECK(gate()["ok"] == false);
  }
}

}  // namespace crosscheck::test
