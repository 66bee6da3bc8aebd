#include <fmt/core.h>

#include "store.h"
#include "support/check.h"
#include "support/cluster.h"

namespace crosscheck::test {
namespace {

std::string settings(std::string_view metadata) {
  return resource("settings", "v1", "ConfigMap", metadata, "data: {a: b}");
}

std::string xr_with(std::string_view fields) {
  return fmt::format("---\n{{apiVersion: example.org/v1, kind: Store,\n {} }}\n", fields);
}

constexpr std::string_view kPatchedBucket = R"(- name: bucket
  base: {apiVersion: s3.acme.m.example.net/v1, kind: Bucket, spec: {forProvider: {}}}
)";

constexpr std::string_view kKclBucket = R"(_p = option("params")
_bucket = {apiVersion = "s3.acme.m.example.net/v1", kind = "Bucket", metadata.name = "b", spec.forProvider = {}}
)";

void add_store(const Store& store, std::string_view file, std::string_view name, std::string_view place = "team-a") {
  store.write(std::string(file),
              fmt::format("apiVersion: example.org/v1\nkind: Store\nmetadata: {{name: {}, namespace: {}}}\n"
                          "spec: {{}}\n",
                          name, place));
}

void commit_all(const Store& store) {
  for (const std::vector<std::string>& command : std::vector<std::vector<std::string>>{
           {"git", "init", "-q"},
           {"git", "add", "-A"},
           {"git", "-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-qm", "change"}}) {
    REQUIRE(run_process({.arguments = command, .directory = store.path()}).status == 0);
  }
}

TEST_CASE_FIXTURE(Store, "reconcile: a namespaced XR composes only namespaced kinds, in its own namespace") {
  use_template(bucket() + settings("namespace: team-a"));
  CHECK(faults() == "");
  use_template(settings("namespace: monitoring"));
  CHECK(faults() == "warning reconcile/namespace-overridden");
  CHECK_CONTAINS(line(), "monitoring");
  use_template(resource("space", "v1", "Namespace", "name: x", ""));
  CHECK(faults() == "error reconcile/scope");
  use_template(resource("queue", "sqs.aws.upbound.io/v1beta1", "Queue", "", "spec: {forProvider: {}}"));
  CHECK_CONTAINS(faults(), "error reconcile/scope");
}

TEST_CASE_FIXTURE(Store, "reconcile: a cluster-scoped XR names a namespace, which Crossplane 1 cannot") {
  leave_namespace("LegacyCluster");
  use_template(settings(""));
  CHECK(faults() == "error reconcile/scope");
  use_template(settings("namespace: monitoring"));
  CHECK(faults() == "");
  write("crosscheck.yaml", "version: 1\ncrossplane_version: v1.20.0\n");
  CHECK(faults() == "error reconcile/scope");
  CHECK_CONTAINS(fault()["fix"].str(), "provider-kubernetes");
}

TEST_CASE_FIXTURE(Store, "reconcile: a copy of an observed object or of the XR cannot be applied") {
  const std::string code = std::string(kKclBucket) + "_seen = _p.ocds?.b?.Resource\n";
  use_kcl(code + "items = [_bucket | {spec = _seen.spec} if _seen else _bucket]");
  CHECK(faults() == "");
  use_kcl(code + "items = [_seen or _bucket]");
  CHECK(faults() == "error reconcile/server-field");
  use_kcl(code + "items = [_bucket | {metadata = _p.oxr.metadata}]");
  CHECK(faults() == "error reconcile/server-field");
}

TEST_CASE_FIXTURE(Store, "reconcile: what a resource gains in a later reconcile is checked too") {
  use_template(bucket("", "{{ if $seen }}note: x{{ end }}"));
  CHECK(faults() == "");
  use_template(bucket("", "{{ if $seen }}notes: x{{ end }}"));
  CHECK(faults() == "error schema/unknown-field");
}

TEST_CASE_FIXTURE(Store, "reconcile: a null is refused where the API server's apply refuses it" *
                             doctest::test_suite("cluster")) {
  Cluster cluster;
  cluster.apply_yaml(read_file(path() / "crds.yaml"));
  int number = 0;
  int refused = 0;
  for (const char* fields : {"note: null", "tier: null", "hint: null", "tags: null", "tags: {a: null}", "tags: {a: b}",
                             "free: null", "free: {a: null}"}) {
    CAPTURE(fields);
    const std::string object = bucket(fmt::format("name: b{}, namespace: default", ++number), fields);
    const bool is_refused = has_substring(error_of([&] { cluster.apply_yaml(object); }).what(), "is invalid");
    use_template(bucket("", fields));
    CHECK(faults() == (is_refused ? "error reconcile/null" : ""));
    refused += is_refused ? 1 : 0;
  }
  CHECK(refused == 4);
}

TEST_CASE_FIXTURE(Store, "reconcile: a null that a later reconcile fills in is only a warning") {
  use_template(bucket() + grant("note: {{ if $seen }}x{{ else }}null{{ end }}"));
  CHECK(faults() == "warning reconcile/null");
}

TEST_CASE_FIXTURE(Store, "reconcile: the XR's status must fit the XRD") {
  use_template(bucket() + xr_with("status: {id: a, count: 1}"));
  CHECK(faults() == "");
  for (const char* status : {"ids: a", "count: many", "id: null", "{{ if $seen }}late: a{{ end }}"}) {
    use_template(bucket() + xr_with(fmt::format("status: {{ {} }}", status)));
    CHECK(faults() == "error reconcile/status");
    CHECK_CONTAINS(line(), status);
  }
  use_template(bucket());
  edit("xrd.yaml", "status: {type: object,", "status: {type: object, required: [id],");
  CHECK(faults() == "error reconcile/status");
}

TEST_CASE_FIXTURE(Store, "reconcile: a function may return the XR as each reconcile shows it") {
  // With no namespace of its own, the XR refers to each resource with that of the resource.
  leave_namespace("Namespaced");
  use_kcl(R"(_map = lambda name: str, space: str {
    {apiVersion = "v1", kind = "ConfigMap", metadata = {name = name, namespace = space}}
}
_seen = option("params").ocds or {}
items = [_map("first", "y"), {**option("params").oxr}] + ([_map("second", "x")] if _seen else []))");
  CHECK_FALSE(has_substring(faults(), "reconcile/status"));
}

TEST_CASE_FIXTURE(Store, "reconcile: whatever else a function writes to the XR is lost") {
  use_template(bucket() + xr_with("metadata: {labels: {tier: gold} }"));
  CHECK(faults() == "warning reconcile/ignored-write");
  use_kcl(std::string(kKclBucket) + "items = [_bucket, {**_p.oxr, status.id = \"a\"}]");
  CHECK(faults() == "");
  use_kcl(std::string(kKclBucket) + "items = [_bucket, {**_p.oxr, spec.uses = \"a\"}]");
  CHECK(faults() == "warning reconcile/ignored-write");
  use_patches(
      std::string(kPatchedBucket) +
      "  patches:\n  - {type: ToCompositeFieldPath, fromFieldPath: status.atProvider.id, toFieldPath: spec.uses}");
  CHECK(faults() == "warning reconcile/ignored-write");
  CHECK_CONTAINS(line(), "toFieldPath");
}

TEST_CASE_FIXTURE(Store, "reconcile: connection details that reach no Secret") {
  use_template(bucket() +
               "---\n{apiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1, "
               "kind: CompositeConnectionDetails, data: {url: eA==} }");
  CHECK(faults() == "warning reconcile/connection-details");
  use_patches(std::string(kPatchedBucket) + "  connectionDetails: [{name: url, type: FromValue, value: x}]");
  CHECK(faults() == "warning render/not-in-release");
  edit("functions.yaml", "v0.9.0", "v0.10.0");
  CHECK(faults() == "");

  leave_namespace("LegacyCluster");
  edit("crds.yaml", "Namespaced", "Cluster");
  edit("xrd.yaml", "  versions:", "  connectionSecretKeys: [url]\n  versions:");
  CHECK(faults() == "");
  edit("composition.yaml", "name: url", "name: uri");
  CHECK(faults() == "warning reconcile/connection-details");
  CHECK(fault()["fix"] == "did you mean `url`?");
  edit("composition.yaml", "uri, type: FromValue, value: x",
       "url, type: FromConnectionSecretKey, fromConnectionSecretKey: x");
  CHECK(faults() == "warning reconcile/connection-details");
  edit("composition.yaml", "forProvider: {}", "forProvider: {}, writeConnectionSecretToRef: {name: a, namespace: b}");
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(Store, "reconcile: two XRs may not compose one object") {
  use_template(bucket("name: data"));
  add_store(*this, "photos-large.yaml", "photos");
  add_store(*this, "other-team.yaml", "videos", "team-b");
  CHECK(faults() == "");
  add_store(*this, "videos.yaml", "videos");
  CHECK(faults() == "warning reconcile/shared-object");
  CHECK(fault()["examples"].size() == 3);
  const doc::Value whole = fault();

  SUBCASE("in shards") {
    const TemporaryFolder reports;
    std::vector<std::string> merge = {"merge", "--format", "json"};
    for (int shard = 1; shard <= 4; ++shard) {
      merge.push_back((reports.path() / std::to_string(shard)).string());
      run({"validate", "--offline", "--shard", fmt::format("{}/4", shard), "--format", "json=" + merge.back()});
    }
    CHECK(doc::parse_json(run(merge).out)["findings"].at(0) == whole);
  }
  SUBCASE("when only one of them has changed") {
    commit_all(*this);
    CHECK(faults({"--changed-since", "HEAD"}) == "");
    edit("videos.yaml", "spec: {}", "spec: {uses: x}");
    CHECK(faults({"--changed-since", "HEAD"}) == "warning reconcile/shared-object");
  }
  SUBCASE("unless it is waived, or named after the XR") {
    write("crosscheck.yaml", "version: 1\nwaivers: [{rule: reconcile/shared-object, reason: two clusters}]\n");
    CHECK(faults() == "");
    write("crosscheck.yaml", "version: 1\n");
    use_template(bucket("name: {{ $name }}"));
    CHECK(faults() == "");
  }
}

TEST_CASE_FIXTURE(Store, "reconcile: two managed resources may not stand for one thing") {
  add_store(*this, "videos.yaml", "videos");
  const std::string wrapped = resource(
      "settings", "kubernetes.m.crossplane.io/v1alpha1", "Object", "",
      "spec: {forProvider: {manifest: {apiVersion: v1, kind: ConfigMap, metadata: {name: @, namespace: a} } } }");
  const std::string external = replace_all(bucket(), "name: bucket", "name: bucket, crossplane.io/external-name: @");
  for (const std::string& text : {wrapped, external}) {
    use_template(replace_all(text, "@", "{{ $name }}"));
    CHECK(faults() == "");
    use_template(replace_all(text, "@", "fixed"));
    CHECK(faults() == "warning reconcile/shared-object, warning reconcile/shared-object");
    edit("composition.yaml", "spec: {forProvider", "spec: {managementPolicies: [Observe], forProvider");
    CHECK(faults() == "");
  }
}

TEST_CASE_FIXTURE(Store, "reconcile: the older Resources mode drops what a pipeline is refused") {
  leave_namespace("LegacyCluster");
  edit("crds.yaml", "Namespaced", "Cluster");
  write("composition.yaml", R"(apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: stores}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Store}
  resources:
  - name: bucket
    base: {apiVersion: s3.acme.m.example.net/v1, kind: Bucket, spec: {forProvider: {note: null}}}
    patches:
    - {type: ToCompositeFieldPath, fromFieldPath: metadata.name, toFieldPath: spec.uses}
)");
  CHECK(faults() == "");
  edit("composition.yaml", "spec.uses", "status.ids");
  CHECK(faults() == "warning patch/unknown-target");
  edit("composition.yaml", "status.ids", "status.id");
  edit("composition.yaml", "note: null", "colour: red");
  CHECK(faults() == "warning schema/unknown-field");
  edit("composition.yaml", "colour", "ntoe");
  CHECK(faults() == "error schema/unknown-field");
}

TEST_CASE_FIXTURE(Store, "reconcile: two resources may not write one connection Secret") {
  use_template(bucket() + grant());
  edit("composition.yaml", "spec: {forProvider", "spec: {writeConnectionSecretToRef: {name: c}, forProvider");
  CHECK(faults() == "error reconcile/shared-object, error reconcile/shared-object");
}

TEST_CASE_FIXTURE(Store, "reconcile: a kind must be activated, if the repository has a policy") {
  use_template(bucket() + grant());
  write("activate.yaml",
        "apiVersion: apiextensions.crossplane.io/v1alpha1\nkind: ManagedResourceActivationPolicy\n"
        "metadata: {name: s3}\nspec: {activate: ['*.s3.acme.m.example.net']}\n");
  CHECK(faults() == "");
  edit("activate.yaml", "*", "buckets");
  CHECK(faults() == "warning reconcile/not-activated");
  CHECK_CONTAINS(fault()["fix"].str(), "`grants.s3.acme.m.example.net`");
  write("chart.yaml",
        "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: crossplane}\nspec: {}\n");
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(Store, "reconcile: Crossplane must be allowed a kind, if the repository shows its roles") {
  use_template(settings("") +
               resource("claim", "v1", "PersistentVolumeClaim", "",
                        "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi} } }"));
  CHECK(faults() == "");
  const std::string role =
      "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\n"
      "metadata: {name: crossplane-extra, labels: {rbac.crossplane.io/aggregate-to-crossplane: 'true'}}\n"
      "rules: [{apiGroups: [''], resources: [persistentvolumeclaims], verbs: ['*']}]\n";
  write("role.yaml", role);
  CHECK(faults() == "");
  for (const auto& [from, to] : {std::pair("'*'", "get, list, create"), std::pair("persistentvolumeclaims", "pods"),
                                 std::pair("to-crossplane", "to-admin")}) {
    write("role.yaml", replace_all(role, from, to));
    CHECK(faults() == "warning reconcile/not-permitted");
  }
  write("binding.yaml",
        "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRoleBinding\nmetadata: {name: b}\n"
        "roleRef: {kind: ClusterRole, name: crossplane-extra}\nsubjects: [{kind: ServiceAccount, name: crossplane}]\n");
  CHECK(faults() == "");
  commit_all(*this);
  fs::remove(path() / "binding.yaml");
  CHECK(faults({"--changed-since", "HEAD"}) == "warning reconcile/not-permitted");
}

}  // namespace
}  // namespace crosscheck::test
