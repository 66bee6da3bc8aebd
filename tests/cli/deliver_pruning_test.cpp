// What a plan says will be deleted: how far it follows, and when it believes a checkout.

#include "cli/three_clusters.h"

namespace crosscheck::test {
namespace {

std::string child_kustomization(const char* name, bool prune) {
  return fmt::format(
      "{{apiVersion: {}, kind: Kustomization, metadata: {{name: {}, namespace: cd}}, spec: {{interval: 1h, prune: {}, "
      "sourceRef: {{kind: GitRepository, name: repo}}}}}}",
      kFluxApi, name, prune);
}

void install_platform(Cluster& cluster) {
  for (const OpenKind& kind :
       std::vector<OpenKind>{{"example.org", "v1", "Store", "stores", "Namespaced", "claim"},
                             {"example.org", "v1", "XStore", "xstores", "Cluster", "composite"},
                             {"example.org", "v1", "Cache", "caches", "Namespaced", "composite"},
                             {"example.org", "v1", "Disk", "disks", "Cluster", "managed"},
                             {"example.org", "v1", "Queue", "queues", "Namespaced", "managed"},
                             {"example.org", "v1", "Widget", "widgets"},
                             {"apiextensions.crossplane.io", "v1", "CompositeResourceDefinition",
                              "compositeresourcedefinitions", "Cluster"},
                             {"pkg.crossplane.io", "v1", "Configuration", "configurations", "Cluster"},
                             {"pkg.crossplane.io", "v1", "ConfigurationRevision", "configurationrevisions", "Cluster"},
                             {"helm.toolkit.fluxcd.io", "v2", "HelmRelease", "helmreleases"}}) {
    cluster.apply_yaml(open_crd(kind));
  }
  const doc::Value objects = yaml(R"(
- {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
- {apiVersion: v1, kind: PersistentVolume, metadata: {name: pv}, spec: {persistentVolumeReclaimPolicy: Delete,
   capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], csi: {driver: example.org, volumeHandle: h}}}
- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: shop},
   spec: {volumeName: pv, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
- {apiVersion: example.org/v1, kind: Store, metadata: {name: orders, namespace: shop},
   spec: {resourceRef: {apiVersion: example.org/v1, kind: XStore, name: orders-1}}}
- {apiVersion: example.org/v1, kind: XStore, metadata: {name: orders-1}, spec: {resourceRefs: [
   {apiVersion: example.org/v1, kind: Disk, name: main}, {apiVersion: example.org/v1, kind: Disk, name: backup}]}}
- {apiVersion: example.org/v1, kind: Disk, metadata: {name: main}, spec: {managementPolicies: ['*']}}
- {apiVersion: example.org/v1, kind: Disk, metadata: {name: backup}, spec: {deletionPolicy: Orphan}}
- {apiVersion: example.org/v1, kind: Cache, metadata: {name: hot, namespace: cd},
   spec: {crossplane: {resourceRefs: [{apiVersion: example.org/v1, kind: Queue, name: jobs}]}}}
- {apiVersion: example.org/v1, kind: Queue, metadata: {name: jobs, namespace: cd}, spec: {managementPolicies: [Observe]}}
- {apiVersion: example.org/v1, kind: Widget, metadata: {name: w, namespace: default}}
- {apiVersion: apiextensions.crossplane.io/v1, kind: CompositeResourceDefinition, metadata: {name: caches.example.org},
   spec: {group: example.org, names: {kind: Cache}}}
- {apiVersion: pkg.crossplane.io/v1, kind: Configuration, metadata: {name: base}, status: {currentRevision: base-1}}
- {apiVersion: pkg.crossplane.io/v1, kind: ConfigurationRevision, metadata: {name: base-1}, status: {objectRefs: [
   {apiVersion: apiextensions.crossplane.io/v1, kind: CompositeResourceDefinition, name: caches.example.org}]}}
- {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: silent, namespace: cd}}
- {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web, namespace: cd},
   status: {inventory: {entries: [{id: cd_web_apps_Deployment}, {id: cd_keepsake__ConfigMap}]}}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: keepsake, namespace: cd, annotations: {helm.sh/resource-policy: keep}}}
)");
  for (const doc::Value& object : objects.items()) cluster.apply(object);
}

void add_volume_claim(Cluster& cluster, const std::string& metadata) {
  cluster.apply_yaml("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {" + metadata +
                     "}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}");
}

}  // namespace

TEST_SUITE("cluster") {
  TEST_CASE_FIXTURE(ThreeClusters, "deliver: the plan follows deletions to the end, and puts the worst first") {
    install_platform(eu);
    must_apply(delivery_entry("apps", "path: apps, prune: true"));
    const auto doomed = [&](const std::vector<std::string>& inventory) {
      set_inventory(inventory);
      return deliver({"destroy", "--dry-run"}).out;
    };

    eu.apply_yaml(child_kustomization("child", true) + "\n---\n" + child_kustomization("gentle", false));
    set_inventory(
        {"_shop__Namespace", "_widgets.example.org_apiextensions.k8s.io_CustomResourceDefinition",
         "cd_child_kustomize.toolkit.fluxcd.io_Kustomization", "cd_gentle_kustomize.toolkit.fluxcd.io_Kustomization"},
        "child");
    set_inventory({"cd_orphan__ConfigMap"}, "gentle");
    CHECK_CONTAINS(doomed({"cd_child_kustomize.toolkit.fluxcd.io_Kustomization"}), R"(Flux prunes 11 objects:
        PersistentVolume pv, with PersistentVolumeClaim shop/data
        PersistentVolumeClaim shop/data, with Namespace shop
        Namespace shop, with Kustomization.kustomize.toolkit.fluxcd.io cd/child
        CustomResourceDefinition.apiextensions.k8s.io widgets.example.org, with Kustomization.kustomize.toolkit.fluxcd.io cd/child
        Disk.example.org backup, with XStore.example.org orders-1: the external resource stays
        Disk.example.org main, with XStore.example.org orders-1: the external resource is deleted
        XStore.example.org orders-1, with Store.example.org shop/orders
        Kustomization.kustomize.toolkit.fluxcd.io cd/child
        Kustomization.kustomize.toolkit.fluxcd.io cd/gentle, with Kustomization.kustomize.toolkit.fluxcd.io cd/child
        Widget.example.org default/w, with CustomResourceDefinition.apiextensions.k8s.io widgets.example.org
        Store.example.org shop/orders, with Namespace shop

)");

    CHECK_CONTAINS(doomed({"_base_pkg.crossplane.io_Configuration"}),
                   "Queue.example.org cd/jobs, with Cache.example.org cd/hot: the external resource stays");

    const std::string releases =
        doomed({"cd_web_helm.toolkit.fluxcd.io_HelmRelease", "cd_silent_helm.toolkit.fluxcd.io_HelmRelease"});
    CHECK_CONTAINS(releases, "Deployment.apps cd/web, with HelmRelease");
    CHECK_CONTAINS(releases, "More may go: HelmRelease.helm.toolkit.fluxcd.io cd/silent does not list");
    CHECK_FALSE(has_substring(releases, "keepsake"));

    const doc::Value widget =
        eu.apply(yaml("{apiVersion: example.org/v1, kind: Widget, metadata: {name: db, namespace: cd}}"));
    add_volume_claim(
        eu, "name: db-0, namespace: cd, ownerReferences: [{apiVersion: example.org/v1, kind: Widget, name: db, uid: '" +
                widget["metadata"]["uid"].str() + "'}]");
    CHECK_CONTAINS(doomed({"cd_db_example.org_Widget"}),
                   "PersistentVolumeClaim cd/db-0, with Widget.example.org cd/db");

    const doc::Value set = eu.apply(yaml(
        fmt::format("{{apiVersion: apps/v1, kind: StatefulSet, metadata: {{name: log, namespace: cd, ownerReferences: "
                    "[{{apiVersion: example.org/v1, kind: Widget, name: db, uid: '{}'}}]}}, spec: {{selector: "
                    "{{matchLabels: {{a: b}}}}, "
                    "template: {{metadata: {{labels: {{a: b}}}}, spec: {{containers: [{{name: c, image: i}}]}}}}}}}}",
                    widget["metadata"]["uid"].str())));
    add_volume_claim(
        eu, "name: log-0, namespace: cd, ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: log, uid: '" +
                set["metadata"]["uid"].str() + "'}]");
    CHECK_CONTAINS(doomed({"cd_db_example.org_Widget"}),
                   "PersistentVolumeClaim cd/log-0, with StatefulSet.apps cd/log");

    eu.apply(
        yaml("{apiVersion: example.org/v1, kind: Disk, metadata: {name: wrapper}, "
             "spec: {forProvider: {manifest: {apiVersion: v1, kind: Namespace, metadata: {name: far}}}}}"));
    CHECK_CONTAINS(doomed({"_wrapper_example.org_Disk"}),
                   "More may go: Disk.example.org wrapper deletes Namespace far");

    eu.apply(
        yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: ignored, namespace: cd, "
             "annotations: {kustomize.toolkit.fluxcd.io/ssa: Ignore}}}"));
    CHECK_CONTAINS(doomed({"cd_ignored__ConfigMap"}), "More may go: ConfigMap cd/ignored has `ssa: Ignore`");

    set_inventory({"_flux-system__Namespace"}, "child");
    CHECK_CONTAINS(doomed({"cd_child_kustomize.toolkit.fluxcd.io_Kustomization"}), "deliver/prunes-flux");

    patch(eu, "{spec: {kubeConfig: {secretRef: {name: far}}}}");
    const std::string remote = doomed({"_shop__Namespace"});
    CHECK_CONTAINS(remote, "Flux prunes 1 object:\n        Namespace shop\n      More may go: ");
  }

  TEST_CASE_FIXTURE(ThreeClusters, "deliver: what the user may not list is said to be missing from the plan") {
    eu.apply_yaml(R"(
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: deliver, namespace: cd},
 rules: [{apiGroups: [kustomize.toolkit.fluxcd.io], resources: [kustomizations], verbs: [get, list]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: deliver, namespace: cd},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: deliver}, subjects: [{kind: User, name: nobody}]})");
    must_apply(delivery_entry("apps", "path: apps, prune: true"));
    set_inventory({"_default__Namespace"});
    const auto plan = [&] { return deliver({"destroy", "--dry-run", "--context", "eu-nobody"}).out; };
    wait_until("the role to count", [&] { return !has_substring(plan(), "unreachable"); });
    CHECK_CONTAINS(plan(), "kinds in Namespace default could not be listed");
  }

  TEST_CASE_FIXTURE(ThreeClusters,
                    "deliver: a saved plan is refused once it would take a volume that it does not list") {
    eu.apply_yaml("{apiVersion: v1, kind: Namespace, metadata: {name: late}}");
    must_apply(delivery_entry("apps", "path: apps, prune: true"));
    set_inventory({"_late__Namespace"});
    want(delivery_entry("more", "path: more"));
    CHECK(deliver({"plan", "--out", "plan.json"}).status == 1);
    add_volume_claim(eu, "name: fresh, namespace: late");
    CHECK_CONTAINS(deliver({"apply", "--plan", "plan.json", "--allow-destructive"}).out,
                   "PersistentVolumeClaim late/fresh would go too");
    CHECK_FALSE(live(eu).is_null());
  }

  TEST_CASE_FIXTURE(ThreeClusters, "deliver: a saved deletion is refused once a namespace is no longer spared") {
    const auto set_prune = [&](const char* word) {
      eu.apply_yaml(
          fmt::format("{{apiVersion: v1, kind: Namespace, metadata: {{name: spared, annotations: "
                      "{{kustomize.toolkit.fluxcd.io/prune: {}}}}}}}",
                      word));
    };
    set_prune("disabled");
    must_apply(delivery_entry("apps", "path: apps, prune: true"));
    set_inventory({"_spared__Namespace"});
    want(delivery_entry("more", "path: more"));
    CHECK(deliver({"plan", "--out", "plan.json"}).status == 1);
    set_prune("enabled");
    CHECK_CONTAINS(deliver({"apply", "--plan", "plan.json", "--allow-destructive"}).out,
                   "Namespace spared would go too");
    CHECK_FALSE(live(eu).is_null());
  }

  TEST_CASE_FIXTURE(ThreeClusters, "deliver: turning prune on needs consent until Flux has caught up") {
    must_apply(delivery_entry("apps", "path: old"));
    set_inventory({"cd_a__ConfigMap"});
    set_ready(eu, "True", "Done");
    must_apply(delivery_entry("apps", "path: new"));
    want(delivery_entry("apps", "path: new, prune: true"));
    CHECK_CONTAINS(deliver({"apply"}).out, "What Flux prunes is unknown: prune is turned on before");
    CHECK(live(eu)["spec"]["prune"] == false);
    set_ready(eu, "True", "Done");
    CHECK(deliver({"apply"}).status == 0);
  }

  TEST_CASE_FIXTURE(ThreeClusters, "deliver: a path that redirects a child Kustomization needs consent") {
    const std::string child = "---\n" + child_kustomization("child", true);
    eu.apply_yaml(child);
    set_inventory({"cd_a__ConfigMap"}, "child");
    folder.write("repo/same/child.yaml", child);
    folder.write("repo/other/child.yaml", replace_all(child, "interval:", "path: elsewhere, interval:"));
    set_revision(commit());
    must_apply(delivery_entry("apps", "path: old, prune: true"));
    set_inventory({"cd_child_kustomize.toolkit.fluxcd.io_Kustomization"});
    for (const char* spec : {"path: other, prune: true", "path: other"}) {
      want(delivery_entry("apps", spec));
      CHECK_CONTAINS(deliver({"apply", "--checkout", "repo"}).out,
                     "More may go: the path gives the Kustomization cd/child");
    }
    CHECK_CONTAINS(deliver({"apply"}).out, "may give the Kustomization cd/child another spec");
    CHECK(deliver({"plan", "--checkout", "repo", "--out", "plan.json"}).status == 1);
    CHECK(deliver({"apply", "--plan", "plan.json"}).status == 1);
    CHECK(live(eu)["spec"]["path"] == "old");
    want(delivery_entry("apps", "path: same, prune: true"));
    CHECK(deliver({"apply", "--checkout", "repo"}).status == 0);
  }

  TEST_CASE_FIXTURE(ThreeClusters, "deliver: a checkout is believed only if it is what the source has") {
    must_apply(delivery_entry("apps", "path: old, prune: true"));
    set_inventory({"cd_a__ConfigMap"});
    add_map("new/a.yaml", "a");
    add_map("new/b.yaml", "b");
    set_revision(commit());
    want(delivery_entry("apps", "path: new, prune: true"));
    const std::string trusted = deliver({"plan", "--checkout", "repo", "--out", "plan.json"}).out;
    CHECK_CONTAINS(trusted, "~ update    cd/apps\n      path: \"old\" -> \"new\"\n\nPlan:");

    const auto is_unknown_because = [&](const char* reason, const char* checkout = "repo") {
      const ProcessResult result = deliver({"apply", "--checkout", checkout});
      CHECK(result.status == 1);
      CHECK_CONTAINS(result.out, "What Flux prunes is unknown");
      CHECK_CONTAINS(result.out, reason);
      CHECK(live(eu)["spec"]["path"] == "old");
    };
    const auto prunes_the_map = [&] {
      const ProcessResult result = deliver({"apply", "--checkout", "repo"});
      CHECK(result.status == 1);
      CHECK_CONTAINS(result.out, "ConfigMap cd/a");
      CHECK_FALSE(has_substring(result.out, "unknown"));
    };
    SUBCASE("the same") { CHECK(deliver({"apply", "--plan", "plan.json"}).status == 0); }
    SUBCASE("a second working tree of it") {
      git("repo", "git worktree add -q --detach ../tree");
      CHECK(deliver({"apply", "--checkout", "tree"}).status == 0);
    }
    SUBCASE("files that the build does not read") {
      folder.write("repo/new/notes.txt", "later\n");
      add_map("elsewhere/c.yaml", "c");
      CHECK(deliver({"apply", "--checkout", "repo"}).status == 0);
    }
    SUBCASE("a link in the place of a file") {
      fs::remove(folder.path() / "repo/new/b.yaml");
      add_map("c.yaml", "c");
      fs::create_symlink("../c.yaml", folder.path() / "repo/new/b.yaml");
      is_unknown_because("new/b.yaml is not as it was committed");
    }
    SUBCASE("a submodule's repository") {
      git("repo",
          "git remote set-url origin git@127.0.0.1:fork.git; git config submodule.m.url git@127.0.0.1:repo.git");
      is_unknown_because("which is no remote of the checkout");
    }
    SUBCASE("another repository") {
      git("repo", "git remote set-url origin git@127.0.0.1:fork.git");
      is_unknown_because("is of 127.0.0.1/repo, which is no remote of the checkout");
    }
    SUBCASE("a commit that is not pushed") {
      commit();
      is_unknown_because(", and the checkout at ");
    }
    SUBCASE("the source has moved on") {
      set_revision(std::string(40, 'f'));
      is_unknown_because("is at ffffffffffff,");
      CHECK_CONTAINS(deliver({"apply", "--plan", "plan.json"}).out, "cd/repo has another revision");
    }
    SUBCASE("an edit") {
      add_map("new/b.yaml", "c");
      is_unknown_because("new/b.yaml is not as it was committed");
    }
    SUBCASE("a file that git ignores") {
      folder.write("repo/.git/info/exclude", "c.yaml\n");
      add_map("new/c.yaml", "c");
      is_unknown_because("new/c.yaml is not as it was committed");
    }
    SUBCASE("a file that is gone") {
      fs::remove(folder.path() / "repo/new/b.yaml");
      is_unknown_because("new/b.yaml is committed, but missing");
    }
    SUBCASE("files that the source leaves out") {
      folder.write("repo/.sourceignore", "a.yaml\n");
      set_revision(commit());
      prunes_the_map();
    }
    SUBCASE("rules that leave out other files") {
      folder.write("repo/.sourceignore", "/*\n!/new/\n*.md\nb.yaml\n");
      folder.write("repo/new/.sourceignore", "!b.yaml\n");
      set_revision(commit());
      CHECK(deliver({"apply", "--checkout", "repo"}).status == 0);
    }
    SUBCASE("the source's own rules") {
      const auto set_ignore = [&](const std::string& rules) {
        eu.client().patch(eu.resource("source.toolkit.fluxcd.io/v1", "GitRepository"), "cd", "repo",
                          yaml("{spec: {ignore: " + rules + "}}"));
      };
      set_ignore("/new/a.*");
      prunes_the_map();
      set_ignore("/docs/");
      CHECK(deliver({"apply", "--checkout", "repo"}).status == 0);
      set_ignore("null");
    }
    SUBCASE("a committed link") {
      fs::rename(folder.path() / "repo/new/a.yaml", folder.path() / "repo/a.yaml");
      fs::create_symlink("../a.yaml", folder.path() / "repo/new/a.yaml");
      set_revision(commit());
      prunes_the_map();
    }
    SUBCASE("a plain folder") {
      add_map("copy/new/a.yaml", "a");
      is_unknown_because("it is not the top of a git checkout", "repo/copy");
    }
  }
}

}  // namespace crosscheck::test
