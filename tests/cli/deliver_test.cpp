#include <fmt/core.h>

#include <csignal>

#include "base/parallel.h"
#include "doc/object.h"
#include "support/check.h"
#include "support/cluster.h"
#include "support/open_crd.h"
#include "support/program.h"

namespace crosscheck::test {
namespace {

constexpr const char* kFluxApi = "kustomize.toolkit.fluxcd.io/v1";

// The real one if CROSSCHECK_TEST_CRDS has it, else one that accepts anything.
std::string flux_crd(const std::string& group, const std::string& kind, const std::string& plural) {
  if (const std::string folder = environment_variable("CROSSCHECK_TEST_CRDS"); !folder.empty()) {
    return read_file(fs::path(folder) / fmt::format("{}_{}.yaml", group, plural));
  }
  return open_crd({.group = group, .kind = kind, .plural = plural, .has_status_subresource = true});
}

std::vector<std::unique_ptr<Cluster>> start_flux_clusters() {
  std::vector<std::unique_ptr<Cluster>> clusters =
      parallel_map(std::vector<std::string>{"eu", "us", "asia"}, [](const std::string& name) {
        auto cluster = std::make_unique<Cluster>(name);
        cluster->apply_yaml(flux_crd("kustomize.toolkit.fluxcd.io", "Kustomization", "kustomizations"));
        cluster->apply_yaml(flux_crd("source.toolkit.fluxcd.io", "GitRepository", "gitrepositories"));
        cluster->apply_yaml(
            "{apiVersion: v1, kind: Namespace, metadata: {name: cd}}\n---\n{apiVersion: source.toolkit.fluxcd.io/v1, "
            "kind: GitRepository, "
            "metadata: {name: repo, namespace: cd}, spec: {interval: 1m, url: 'http://127.0.0.1:1/repo'}}");
        return cluster;
      });
  return clusters;
}

std::string delivery_entry(std::string_view name, std::string_view spec,
                           std::string_view scope = "cluster: {name: eu}") {
  return fmt::format(
      "- {{name: {}, namespace_name: cd, scope: {{{}}}, spec: {{source: {{name: repo, namespace: cd}}, {}}}}}\n", name,
      scope, spec);
}

/// Three API servers with no controllers, emptied for each test, which plays Flux's part by writing status.
struct ThreeClusters {
  static std::vector<std::unique_ptr<Cluster>>& clusters() {
    static std::vector<std::unique_ptr<Cluster>> shared = start_flux_clusters();
    return shared;
  }
  Cluster& eu = *clusters()[0];
  Cluster& us = *clusters()[1];
  Cluster& asia = *clusters()[2];
  net::kube::Resource kind = eu.resource(kFluxApi, "Kustomization");
  TemporaryFolder folder;
  const std::string on_group = "cluster_group: {name: prod}";

  ThreeClusters() {
    for (const auto& cluster : clusters()) {
      for (const doc::Value& old : cluster->client().list(kind))
        cluster->client().remove(kind, "cd", doc::name_of(old));
    }
    write_kubeconfig(folder.path() / "kubeconfig", {&eu, &us, &asia});
    set_group("[eu, us, asia]");
  }

  void set_group(const std::string& members) const {
    folder.write("crosscheck.yaml", "version: 1\ncluster_groups: {prod: " + members + "}\n");
  }
  void want(const std::string& entries) const {
    folder.write("delivery.yaml", "version: 1\nkustomizations:\n" + entries);
  }
  void add_map(const std::string& path, const std::string& name) const {
    folder.write("repo/" + path, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + ", namespace: cd}\n");
  }

  ProcessResult deliver(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), "deliver");
    arguments.insert(arguments.end(), {"--kubeconfig", "kubeconfig"});
    return run_crosscheck(arguments, folder.path());
  }
  void must_apply(const std::string& entries) const {
    want(entries);
    const ProcessResult result = deliver({"apply"});
    REQUIRE_MESSAGE(result.status == 0, (result.out + result.err));
  }

  doc::Value live(const Cluster& cluster, const char* name = "apps") const {
    return cluster.client().get(kind, "cd", name).value_or(doc::Value());
  }
  void patch(const Cluster& cluster, const std::string& change, const char* subresource = "",
             const char* name = "apps") const {
    cluster.client().patch(kind, "cd", name, yaml(change), net::kube::PatchType::kMerge, {.field_manager = "someone"},
                           subresource);
  }
  void set_inventory(const std::vector<std::string>& ids) const {
    std::vector<std::string> entries;
    entries.reserve(ids.size());
    for (const std::string& id : ids) entries.push_back("{id: " + id + ", v: v1}");
    patch(eu, "{status: {inventory: {entries: [" + join(entries, ", ") + "]}}}", "status");
  }
  void set_ready(const Cluster& cluster, const char* status, const char* reason) const {
    patch(cluster,
          fmt::format(
              "{{status: {{observedGeneration: {}, conditions: [{{type: Ready, status: '{}', reason: {}, message: m, "
              "lastTransitionTime: '2024-01-01T00:00:00Z'}}]}}}}",
              live(cluster)["metadata"]["generation"].as_int(), status, reason),
          "status");
  }
};

}  // namespace

TEST_CASE("deliver: export needs no cluster, and import reads it back") {
  const TemporaryFolder folder;
  folder.write("delivery.yaml", "version: 1\nkustomizations:\n" + delivery_entry("apps", "path: apps, prune: true"));
  for (const char* form : {"flux", "wire", "terraform"}) {
    const ProcessResult exported = run_crosscheck({"deliver", "export", "--to", form}, folder.path());
    CHECK(
        yaml(run_crosscheck({"deliver", "import", "-", "--context", "eu"}, {}, exported.out).out)["kustomizations"].at(
            0)["spec"] == yaml("{source: {name: repo, namespace: cd}, path: apps, prune: true, interval: 5m}"));
  }
  folder.write("delivery.yaml", "version: 1\nkustomizations:\n" + delivery_entry("apps", "path: apps, interval: 1d"));
  const ProcessResult refused = run_crosscheck({"deliver", "export"}, folder.path());
  CHECK(refused.status == 1);
  CHECK_CONTAINS(refused.err, "delivery.yaml:3");
}

TEST_SUITE("cluster") {
  TEST_CASE_FIXTURE(ThreeClusters, "deliver: create, no change, update and override on a group") {
    want(delivery_entry("apps", "path: ./apps, target_namespace: cd", on_group));
    CHECK(deliver({"plan"}).status == 1);
    CHECK(live(eu).is_null());
    CHECK(deliver({"apply"}).status == 0);
    CHECK(live(asia)["spec"]["targetNamespace"] == "cd");

    const doc::Value before = live(us);
    must_apply(delivery_entry("apps", "path: apps/, interval: 300s, target_namespace: cd", on_group));
    CHECK(live(us) == before);
    CHECK(deliver({"plan"}).status == 0);

    patch(us, "{spec: {timeout: 9m}, metadata: {labels: {theirs: x}}}");
    want(delivery_entry("apps", "path: apps, interval: 10m", on_group) + delivery_entry("apps", "path: special"));
    const std::string plan = deliver({"plan"}).out;
    CHECK_CONTAINS(plan, "interval: \"5m\" -> \"10m\"");
    CHECK_CONTAINS(plan, "3 to update, 0 to replace, 0 to delete, 0 unchanged, 1 overridden");
    CHECK(deliver({"apply"}).status == 0);
    CHECK(live(eu)["spec"]["path"] == "special");
    CHECK(live(us)["spec"]["timeout"] == "9m");
    CHECK(doc::labels_of(live(us))["theirs"] == "x");
    CHECK_FALSE(live(us)["spec"].has("targetNamespace"));

    set_ready(us, "True", "ReconciliationSucceeded");
    CHECK_CONTAINS(deliver({"status"}).out, "PENDING (1 applied, 1 pending, 0 error, 1 overridden)");
    set_ready(asia, "False", "BuildFailed");
    CHECK_CONTAINS(deliver({"status"}).out, "ERROR (1 applied, 0 pending, 1 error, 1 overridden)");
  }

  TEST_CASE_FIXTURE(ThreeClusters, "deliver: a cluster that joins a group later and leaves it again is cleaned") {
    set_group("[eu]");
    must_apply(delivery_entry("apps", "path: apps", on_group));
    set_group("[eu, us]");
    CHECK(deliver({"apply"}).status == 0);
    set_group("[eu]");
    CHECK_CONTAINS(deliver({"plan"}).out, "cluster us\n  - delete    cd/apps");
    CHECK(deliver({"apply"}).status == 0);
    CHECK(live(us).is_null());
    CHECK_FALSE(live(eu).is_null());
  }

  TEST_CASE_FIXTURE(ThreeClusters, "deliver: what is not ours is touched only when adopted") {
    eu.client().create(
        kind,
        yaml(fmt::format(
            "{{apiVersion: {}, kind: Kustomization, metadata: {{name: apps, namespace: cd}}, spec: {{interval: "
            "1h, prune: false, targetNamespace: x, sourceRef: {{kind: GitRepository, name: repo}}}}}}",
            kFluxApi)),
        {.field_manager = "someone"});
    CHECK(yaml(deliver({"import", "--context", "eu"}).out)["kustomizations"].at(0)["spec"]["target_namespace"] == "x");
    want(delivery_entry("apps", "path: apps"));
    CHECK_CONTAINS(deliver({"apply"}).out, "--adopt");
    CHECK(deliver({"destroy"}).status == 0);
    CHECK(live(eu)["spec"]["interval"] == "1h");
    CHECK(deliver({"apply", "--adopt"}).status == 0);
    CHECK(live(eu)["spec"]["interval"] == "5m");
    CHECK_FALSE(live(eu)["spec"].has("targetNamespace"));
  }

  TEST_CASE_FIXTURE(ThreeClusters, "deliver: the source and the target namespace must exist") {
    want(replace_all(delivery_entry("apps", "path: apps, target_namespace: absent"), "name: repo", "name: other"));
    const ProcessResult result = deliver({"apply"});
    CHECK(result.status == 1);
    CHECK_CONTAINS(result.out, "Namespace absent does not exist");
    CHECK_CONTAINS(result.out, "cd/other does not exist");
    CHECK(live(eu).is_null());
  }

  TEST_CASE_FIXTURE(ThreeClusters, "deliver: a rename with prune on is destructive, and needs consent") {
    must_apply(delivery_entry("apps", "path: apps, prune: true"));
    eu.apply_yaml(
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: kept, namespace: cd, annotations: "
        "{kustomize.toolkit.fluxcd.io/prune: disabled}}}");
    set_inventory({"cd_api_apps_Deployment", "cd_kept__ConfigMap"});
    want(delivery_entry("workloads", "path: apps, prune: true"));
    const ProcessResult refused = deliver({"apply"});
    CHECK(refused.status == 1);
    CHECK_CONTAINS(refused.out,
                   "! replace   cd/apps with cd/workloads  DESTRUCTIVE\n      Flux prunes 1 object:\n        "
                   "Deployment.apps cd/api\n");
    CHECK(live(eu, "workloads").is_null());
    CHECK(deliver({"apply", "--allow-destructive"}).status == 0);
    CHECK(live(eu).is_null());
    CHECK_FALSE(live(eu, "workloads").is_null());
  }

  TEST_CASE_FIXTURE(ThreeClusters, "deliver: destroy goes by the live deletion policy") {
    must_apply(delivery_entry("apps", "path: apps"));
    set_inventory({"cd_a__ConfigMap"});
    CHECK_FALSE(has_substring(deliver({"destroy", "--dry-run"}).out, "DESTRUCTIVE"));
    patch(eu, "{spec: {deletionPolicy: Delete}}");
    CHECK_CONTAINS(deliver({"destroy"}).out, "ConfigMap cd/a\n");
    CHECK_FALSE(live(eu).is_null());
    patch(eu, "{spec: {suspend: true}}");
    CHECK(deliver({"destroy"}).status == 0);
    CHECK(live(eu).is_null());
  }

  TEST_CASE_FIXTURE(ThreeClusters, "deliver: what a new path prunes") {
    must_apply(delivery_entry("apps", "path: old, prune: true"));
    set_inventory({"cd_a__ConfigMap", "cd_b__ConfigMap"});
    add_map("new/a.yaml", "a");
    const auto plan_of = [&](const std::string& entries) {
      want(entries);
      return deliver({"plan", "--checkout", "repo"}).out;
    };
    SUBCASE("what it lacks; without a checkout that is unknown") {
      CHECK_CONTAINS(plan_of(delivery_entry("apps", "path: new, prune: true")),
                     "Flux prunes 1 object:\n        ConfigMap cd/b\n");
      CHECK_CONTAINS(deliver({"apply"}).out, "What Flux prunes is unknown");
      CHECK(live(eu)["spec"]["path"] == "old");
    }
    SUBCASE("nothing if it is missing, everything if it has no manifests") {
      const std::string missing = plan_of(delivery_entry("apps", "path: New, prune: true"));
      CHECK_CONTAINS(missing, "deliver/missing-path");
      CHECK_FALSE(has_substring(missing, "DESTRUCTIVE"));
      folder.write("repo/empty/README.md", "");
      CHECK_CONTAINS(plan_of(delivery_entry("apps", "path: empty, prune: true")), "Flux prunes 2 objects");
    }
    SUBCASE("an object that moves to another Kustomization is flagged") {
      add_map("other/b.yaml", "b");
      CHECK_CONTAINS(plan_of(delivery_entry("apps", "path: new, prune: true") + delivery_entry("more", "path: other")),
                     "ConfigMap cd/b moves to cd/more");
    }
    SUBCASE("a target namespace that renames a Namespace warns") {
      folder.write("repo/new/ns.yaml", "apiVersion: v1\nkind: Namespace\nmetadata: {name: web}\n");
      const std::string plan = plan_of(delivery_entry("apps", "path: new, target_namespace: shop"));
      CHECK_CONTAINS(plan, "renames the Namespace `web` in the path to `shop`");
      CHECK_FALSE(has_substring(plan, "deliver/missing-namespace"));
    }
    SUBCASE("Flux's own namespace is refused, even with consent") {
      set_inventory({"_flux-system__Namespace"});
      CHECK_CONTAINS(plan_of(delivery_entry("apps", "path: new, prune: true")), "deliver/prunes-flux");
      CHECK(deliver({"apply", "--allow-destructive"}).status == 1);
      CHECK(deliver({"destroy", "--allow-destructive"}).status == 1);
      CHECK(live(eu)["spec"]["path"] == "old");
    }
  }

  TEST_CASE_FIXTURE(ThreeClusters,
                    "deliver: a saved plan is refused after a concurrent edit, but not after a status update") {
    must_apply(delivery_entry("apps", "path: apps", on_group));
    want(delivery_entry("apps", "path: apps, interval: 1h", on_group));
    CHECK(deliver({"plan", "--out", "plan.json"}).status == 1);
    set_ready(eu, "True", "ReconciliationSucceeded");
    patch(us, "{spec: {path: theirs}}");
    CHECK_CONTAINS(deliver({"apply", "--plan", "plan.json"}).out, "out of date for cluster us");
    CHECK(live(eu)["spec"]["interval"] == "5m");
    CHECK(live(us)["spec"]["path"] == "theirs");
    patch(us, "{spec: {path: apps}}");
    CHECK(deliver({"apply", "--plan", "plan.json"}).status == 0);
    CHECK(live(us)["spec"]["interval"] == "1h");
  }

  TEST_CASE_FIXTURE(ThreeClusters,
                    "deliver: a failed canary stops the rollout; an edit or a kill in mid-apply is survived") {
    want(delivery_entry("apps", "path: apps", on_group));
    const Invocation rollout{
        .arguments = {program_path(), "deliver", "apply", "--canary", "eu", "--kubeconfig", "kubeconfig"},
        .directory = folder.path()};
    BackgroundProcess apply(rollout, folder.path() / "log");
    wait_until("the canary", [&] { return !live(eu).is_null(); });
    const auto finished = [&] {
      wait_until("the rollout", [&] { return apply.exit_status().has_value(); });
      return *apply.exit_status();
    };
    SUBCASE("the canary fails") {
      set_ready(eu, "False", "BuildFailed");
      CHECK(finished() == 1);
      CHECK(live(us).is_null());
    }
    SUBCASE("someone else creates one meanwhile") {
      doc::Value theirs = live(eu);
      theirs.set("metadata", yaml("{name: apps, namespace: cd}"));
      us.client().create(kind, theirs, {.field_manager = "someone"});
      set_ready(eu, "True", "ReconciliationSucceeded");
      CHECK(finished() == 1);
      CHECK(doc::labels_of(live(us)).empty());
      CHECK_FALSE(live(asia).is_null());
    }
    SUBCASE("it is killed") {
      apply.stop(SIGKILL);
      CHECK(live(us).is_null());
      CHECK(deliver({"apply"}).status == 0);
      CHECK(live(eu)["metadata"]["generation"] == 1);
      CHECK(deliver({"plan"}).status == 0);
    }
  }

  TEST_CASE_FIXTURE(ThreeClusters,
                    "deliver: a cluster that is down is named, the others are done, and a second run finishes") {
    want(delivery_entry("apps", "path: apps", on_group));
    asia.stop();
    const ProcessResult result = deliver({"apply"});
    CHECK(deliver({"status"}).status == 2);
    asia.start();
    CHECK(result.status == 2);
    CHECK_CONTAINS(result.out, "cluster asia: unreachable");
    CHECK_FALSE(live(us).is_null());
    wait_until("the second run", [&] { return deliver({"apply"}).status == 0; });
    CHECK_FALSE(live(asia).is_null());
  }
}

}  // namespace crosscheck::test
