#include <fmt/core.h>

#include "base/text.h"
#include "doc/json.h"
#include "support/check.h"
#include "support/cluster.h"
#include "support/platform.h"
#include "support/program.h"

namespace crosscheck::test {
namespace {

class DiffedPlatform : public CommittedPlatform {
 public:
  doc::Value diff(std::vector<std::string> arguments = {}) const {
    arguments.insert(arguments.begin(), {"diff", "--base", "HEAD"});
    return report(arguments);
  }

  doc::Value gate() const { return diff({"--fail-on", "destructive"}); }

  void release_database() const {
    edit("apis/database/kcl/kcl.mod", "1.0.0", "1.0.1");
    edit("apis/database/composition.yaml", "1.0.0", "1.0.1");
  }

  /// `changed Instance x2 spec.a spec.b; added Service x1`.
  static std::string changes_of(const doc::Value& result) {
    std::vector<std::string> groups;
    for (const doc::Value& group : result["changes"].items()) {
      groups.push_back(fmt::format("{} {} x{}", group["action"].str(), group["kind"].str(), group["resources"].size()));
      for (const doc::Value& field : group["fields"].items()) groups.back() += ' ' + field["path"].str();
    }
    return join(groups, "; ");
  }

  static std::string rules_of(const doc::Value& result) {
    std::vector<std::string> rules;
    for (const doc::Value& finding : result["findings"].items()) rules.push_back(finding["rules"].at(0).str());
    return join(rules, " ");
  }
};

}  // namespace

TEST_CASE_FIXTURE(DiffedPlatform, "diff: nothing differs when an example only moves") {
  fs::rename(path() / kOrders, path() / "examples/moved.yaml");
  const doc::Value result = diff();
  CHECK(result["ok"] == true);
  CHECK(result["targets"].size() == 3);
  CHECK(changes_of(result) == "");
  CHECK(rules_of(result) == "");
}

TEST_CASE_FIXTURE(DiffedPlatform, "diff: equal changes are grouped, with XRs from a file too") {
  const TemporaryFolder elsewhere;
  const std::string more = elsewhere.write("more.yaml", replace_all(read(kOrders), "orders", "billing")).string();
  edit(kDatabase, "\"17\"", "\"18\"");
  CHECK(places_of(diff(), "diff/unchanged-version") == "apis/database/kcl/kcl.mod:3");
  CHECK(diff({"--fail-on", "error"})["ok"] == false);

  release_database();
  const doc::Value result = diff({"-f", more});
  CHECK(result["ok"] == false);
  CHECK(changes_of(result) == "changed Instance x2 spec.forProvider.engineVersion");
  CHECK(rules_of(result) == "");
  CHECK(diff({"--fail-on", "error"})["ok"] == true);
  CHECK(gate()["ok"] == true);
  CHECK(diff({"webapp"})["ok"] == true);
  CHECK_CONTAINS(run({"diff", "--base", "HEAD"}).out, "- spec.forProvider.engineVersion: \"17\"\n");
  CHECK_CONTAINS(run({"diff", "--base", "HEAD", "--format", "markdown"}).out, "### Instance changed\n\n```diff\n");
}

TEST_CASE_FIXTURE(DiffedPlatform, "diff: a renamed composition key is a deletion, unless it is waived") {
  release_database();
  const std::string place = edit(kDatabase, "= \"instance\"", "= \"database\"");
  const doc::Value result = gate();
  CHECK(places_of(result, "diff/renamed-key") == place);
  CHECK(result["ok"] == false);
  CHECK(changes_of(result) == "removed Instance x1; added Instance x1");
  CHECK(rules_of(result) == "diff/renamed-key");
  CHECK(diff({"--fail-on", "never"})["ok"] == true);
  write("crosscheck.yaml", read("crosscheck.yaml") + "  - {rule: diff/renamed-key, reason: It is empty.}\n");
  CHECK(gate()["ok"] == true);
}

TEST_CASE_FIXTURE(DiffedPlatform, "diff: the policy at the base decides whether a removal destroys") {
  const std::string code = read(kDatabase);
  const std::vector<std::pair<std::string, bool>> policies = {
      {"", true},
      {"spec.deletionPolicy = \"Orphan\"", false},
      {R"(spec.managementPolicies = ["Observe", "Update"])", false},
      {"spec.deletionPolicy = \"Orphan\"\n    spec.managementPolicies = [\"Observe\", \"Delete\"]", true}};
  for (const auto& policy : policies) {
    CAPTURE(policy.first);
    write(kDatabase, replace_all(code, "    kind =", "    " + policy.first + "\n    kind ="));
    edit(kDatabase, "spec.forProvider =", "spec.forProvider:");
    commit();
    edit(kDatabase, "[_instance]", "[]");
    const doc::Value result = gate();
    CHECK(changes_of(result) == "removed Instance x1");
    CHECK(result["ok"] == !policy.second);
    if (policy.second) CHECK_CONTAINS(places_of(result, "diff/deletion"), "HEAD:apis/database/kcl/main.k:");
  }
}

TEST_CASE_FIXTURE(DiffedPlatform, "diff: external names and immutable fields") {
  edit(kDatabase, "annotations = {", R"(annotations = {"crossplane.io/external-name" = "other", )");
  edit(kWeb, "_selector = {", "_selector = {tier = \"web\", ");
  const std::string storage = edit(kOrders, "storageGB: 100", "storageGB: 50");
  const doc::Value result = gate();
  CHECK(result["summary"]["destructive"] == 3);
  CHECK(findings_with(result, "diff/external-name").size() == 1);
  const std::vector<doc::Value> immutable = findings_with(result, "diff/immutable-field");
  REQUIRE(immutable.size() == 2);
  CHECK(place_of(immutable[0]) == storage);
  CHECK_CONTAINS(immutable[0]["message"].str(), "storage cannot shrink");
  CHECK(immutable[1]["path"] == "spec.selector");
}

TEST_CASE_FIXTURE(DiffedPlatform, "diff: to write out a default of the API server changes no immutable field") {
  constexpr const char* kObjects = R"(
    {apiVersion = "v1", kind = "Secret", metadata.name = "a", <type = "Opaque">},
    {apiVersion = "v1", kind = "PersistentVolumeClaim", metadata.name = "b", spec = {<volumeMode = "Filesystem">}},
    {apiVersion = "storage.k8s.io/v1", kind = "StorageClass", metadata.name = "c",
     <reclaimPolicy = "Delete", volumeBindingMode = "Immediate">},
    {apiVersion = "rbac.authorization.k8s.io/v1", kind = "RoleBinding", metadata.name = "d",
     roleRef = {kind = "Role", name = "d", <apiGroup = "rbac.authorization.k8s.io">}},
    {apiVersion = "apps/v1", kind = "StatefulSet", metadata.name = "e", spec = {
     volumeClaimTemplates = [{spec = {<volumeMode = "Filesystem">}}], <podManagementPolicy = "OrderedReady">}},
    {apiVersion = "batch/v1", kind = "Job", metadata.name = "f", spec = {template.spec = {
     containers = [{image = "host:5000/f", <imagePullPolicy = "Always", env = []>}], <dnsPolicy = "ClusterFirst">},
     <completionMode = "NonIndexed">}})";
  std::string bare;
  for (const std::string_view piece : split(kObjects, '<')) bare += piece.substr(piece.find('>') + 1);
  const std::string full = replace_all(replace_all(kObjects, "<", ""), ">", "");
  const std::string original = read(kDatabase);
  const auto compose = [&](const std::string& objects) {
    write(kDatabase, original);
    edit(kDatabase, "[_instance]", "[_instance," + replace_all(objects, "\n", "") + "]");
  };
  const auto refused = [&] { return findings_with(diff(), "diff/immutable-field").size(); };
  compose(bare);
  commit();
  compose(full);
  CHECK(diff()["changes"].size() == 6);
  CHECK(refused() == 0);
  compose(replace_all(replace_all(full, "Filesystem", "Block"), "Always", "IfNotPresent"));
  CHECK(refused() == 3);
  compose(replace_all(full, "\"b\", spec = {", R"("b", spec = {storageClassName = "fast", )"));
  CHECK(refused() == 0);
  CHECK(findings_with(diff(), "diff/default-storage-class").size() == 1);
  compose(full);
  commit();
  compose(bare);
  CHECK(refused() == 0);
}

TEST_CASE_FIXTURE(DiffedPlatform, "diff: resources that wait for others are compared") {
  edit(kDatabase, "[_instance]",
       R"([_instance] + ([{apiVersion = "v1", kind = "ConfigMap", metadata.name = "late"}] if _params.ocds else []))");
  CHECK(changes_of(diff()) == "added ConfigMap x1");
}

TEST_CASE_FIXTURE(DiffedPlatform, "diff: an XRD that refuses an XR as it exists, though its file was updated") {
  const std::string line = edit(kDefinition, "[small, medium, large]", "[small, large]");
  edit(kOrders, "medium", "large");
  const doc::Value result = diff({"--fail-on", "error"});
  CHECK(result["ok"] == false);
  CHECK(places_of(result, "diff/broken-xr") == "HEAD:examples/orders-db.yaml:7");
  CHECK(places_of(result, "diff/narrowed-xrd") == line);
  fs::remove(path() / kDefinition);
  CHECK(findings_with(gate(), "diff/deletion").size() == 1);
}

TEST_CASE_FIXTURE(DiffedPlatform, "diff: no form shows a secret") {
  edit(kDatabase, "username = \"app\"", "username = \"app\"\n        password = \"first-hunter\"");
  commit();
  edit(kDatabase, "first-hunter", "second-hunter");
  edit(kDatabase, "[_instance]",
       R"([_instance, {apiVersion = "v1", kind = "Secret", metadata.name = "s", stringData.a = "third-hunter"}])");
  CHECK(changes_of(diff()) == "changed Instance x1 spec.forProvider.password; added Secret x1");
  for (const char* format : {"text", "json", "markdown"}) {
    const std::string out = run({"diff", "--base", "HEAD", "--format", format}).out;
    CHECK_CONTAINS(out, "REDACTED");
    CHECK_FALSE(has_substring(out, "hunter"));
  }
}

TEST_CASE_FIXTURE(DiffedPlatform, "diff: each side runs the function version that it pins") {
  edit("functions.yaml", "function-kcl:v0.12.3", "function-kcl:v0.12.0");
  edit(kDatabase, "\"app\"", "json.encode(1e21)");
  write(kDatabase, "import json\n" + read(kDatabase));
  commit();
  edit("functions.yaml", "function-kcl:v0.12.0", "function-kcl:v0.12.3");
  CHECK(changes_of(diff()) == "changed Instance x1 spec.forProvider.username");
}

TEST_CASE_FIXTURE(DiffedPlatform, "diff: what cannot be compared does not pass") {
  SUBCASE("a render that fails") {
    edit(kDatabase, "_classes[_spec.size]", "_spec.absent.size");
    CHECK(findings_with(gate(), "diff/broken-render").size() == 1);
  }
  SUBCASE("a pin whose code is elsewhere") { edit("apis/database/composition.yaml", "1.0.0", "2.0.0"); }
  SUBCASE("a changed composition with no XR") {
    fs::remove(path() / kOrders);
    commit();
    edit(kDatabase, "\"17\"", "\"18\"");
  }
  SUBCASE("a file that the clone lacks") {
    const std::string id = git({"rev-parse", std::string("HEAD:") + kOrders});
    fs::remove(path() / ".git/objects" / id.substr(0, 2) / id.substr(2));
  }
  const doc::Value result = gate();
  CHECK(result["ok"] == false);
  CHECK(result["summary"]["unchecked"] == 1);
  CHECK(diff({"--fail-on", "destructive", "--allow-unchecked"})["ok"] == true);
}

TEST_CASE_FIXTURE(DiffedPlatform, "diff: it runs no filter or monitor, and writes nothing in the checkout") {
  write(".gitattributes", "* filter=mark export-ignore\n");
  commit();
  const std::string mark = "touch " + (path() / "ran").string();
  for (const char* key : {"filter.mark.smudge", "filter.mark.clean", "core.fsmonitor"}) git({"config", key, mark});
  edit(kOrders, "storageGB: 100", "storageGB: 200");
  const auto contents = [&] {
    std::string all = read(".git/index");
    for (const fs::path& file : list_files(path(), true)) all += file.string() + read_file(file);
    return all;
  };
  const std::string before = contents();
  CHECK(changes_of(diff()) == "changed Instance x1 spec.forProvider.allocatedStorage");
  CHECK(contents() == before);
}

TEST_CASE_FIXTURE(DiffedPlatform, "diff: a bad base is refused") {
  const auto refusal = [&](const std::string& base) {
    const ProcessResult result = run({"diff", "--base=" + base});
    CHECK(result.status == 2);
    return result.err;
  };
  CHECK_CONTAINS(refusal("absent"), "git knows no commit `absent`");
  CHECK_CONTAINS(refusal("--all"), "git knows no commit `--all`");
  const std::string tree = git({"mktree"}, fmt::format("040000 tree {}\t..\n", git({"rev-parse", "HEAD:examples"})));
  CHECK_CONTAINS(refusal(git({"commit-tree", "-m", "malformed", tree})), "which no checkout may have");
  fs::remove_all(path() / ".git");
  CHECK_CONTAINS(refusal("HEAD"), "is not in a git checkout");
}

TEST_CASE_FIXTURE(DiffedPlatform, "diff: a secret of the environment is hidden in any field, and in a snapshot too") {
  edit("examples/environment.yaml", "  region: eu-west-1", "  region: eu-west-1\n  dbPassword: hunterx");
  edit(kDatabase, "username = \"app\"",
       "username = _params.ctx[\"apiextensions.crossplane.io/environment\"].dbPassword");
  const std::string shown = run({"diff", "--base", "HEAD"}).out;
  CHECK_CONTAINS(shown, "username");
  CHECK_FALSE(has_substring(shown, "hunterx"));
  run({"validate", "--snapshots", "snapshots", "--update-snapshots"});
  CHECK_CONTAINS(read("snapshots/examples/orders-db/databases_shop_orders.snapshot.yaml"), "username: REDACTED");
}

TEST_CASE_FIXTURE(DiffedPlatform,
                  "diff: an XRD that does not parse is not a removed one, nor passed over by any command") {
  write("tests.yaml",
        "apiVersion: test.crosscheck/v1\nkind: Tests\ntests:\n"
        "- {name: a, xr: examples/orders-db.yaml, expect: {absent: [{kind: Bucket}]}}\n");
  REQUIRE(run({"test"}).status == 0);
  edit(kDefinition, "                size:", "               size:");
  for (const char* command : {"diff --base HEAD", "test", "render orders-db", "why orders-db Instance"}) {
    const std::vector<std::string_view> words = split(command, ' ');
    const ProcessResult result = run({words.begin(), words.end()});
    CHECK_MESSAGE(result.status != 0, command);
    CHECK_CONTAINS(result.out + result.err, "invalid YAML");
    CHECK_FALSE(has_substring(result.out, "diff/deletion"));
  }
}

TEST_CASE_FIXTURE(DiffedPlatform, "validate --snapshots: differences are found by field, and updated") {
  const std::vector<std::string> check = {"validate", "--snapshots", "snapshots"};
  const std::vector<std::string> update = {"validate", "--snapshots", "snapshots", "--update-snapshots"};
  const std::string snapshot = "snapshots/examples/orders-db/databases_shop_orders.snapshot.yaml";
  CHECK(run({"validate", "--update-snapshots"}).status == 2);
  CHECK(findings_with(report(check), "snapshot/missing").size() == 3);
  edit(kDatabase, "username = \"app\"", "username = \"app\"\n        password = \"first-hunter\"");
  CHECK(not_passing(report(update)) == "");
  CHECK_CONTAINS(read(snapshot), "password: REDACTED");
  CHECK(not_passing(report(check)) == "");

  const std::string line = edit(kDatabase, "\"17\"", "\"18\"");
  CHECK(places_of(report(check), "snapshot/differs") == line);
  CHECK(not_passing(report(check)) == "snapshots:fail");
  report(update);
  write("snapshots/notes.yaml", "kept: true\n");
  write("snapshots/gone.snapshot.yaml", read(snapshot));
  CHECK(findings_with(report(check), "snapshot/stale").size() == 1);
  CHECK(not_passing(report({"validate", "webapp", "--snapshots", "snapshots"})) == "");
  report(update);
  CHECK(not_passing(report(check)) == "");
  CHECK(fs::exists(path() / "snapshots/notes.yaml"));

  const std::string kept = read(snapshot);
  edit(kDatabase, "_classes[_spec.size]", "_spec.absent.size");
  CHECK_CONTAINS(not_passing(report(update)), "snapshots:unchecked");
  CHECK(read(snapshot) == kept);
}

TEST_CASE_FIXTURE(DiffedPlatform, "validate --changed-since: only what a change can affect is checked") {
  const auto checked = [&] {
    const doc::Value result = report({"validate", "--changed-since", "HEAD"});
    std::vector<std::string> examples;
    for (const doc::Value& target : result["targets"].items())
      examples.push_back(fs::path(target["example"].str()).stem().string());
    return join(examples, " ");
  };
  CHECK(checked() == "");
  edit(kOrders, "storageGB: 100", "storageGB: 200");
  CHECK(checked() == "orders-db");
  commit();
  edit(kWeb, "maxSkew = 1", "maxSkew = 2");
  CHECK(checked() == "storefront");
  edit("examples/environment.yaml", "region: ", "region: x");
  CHECK(checked() == "orders-db storefront-role storefront");

  edit(kWeb, "items = [",
       R"(items = [{apiVersion = "platform.example.org/v1alpha1", kind = "Database", )"
       R"(metadata = _metadata("database"), spec = {}}, )");
  commit();
  edit(kDatabase, "\"17\"", "\"18\"");
  CHECK(checked() == "orders-db storefront");
  CHECK_CONTAINS(changes_of(diff()), "changed Instance x1 spec.forProvider.engineVersion; changed Instance x1");
}

TEST_CASE_FIXTURE(DiffedPlatform, "validate --changed-since: a new branch with no example is named and explored") {
  const std::string place =
      edit(kDatabase, "items = [_instance]",
           "_replica = [{apiVersion = \"a.example.org/v1\", kind = \"Replica\", metadata.name = \"r\", spec.days = "
           "_spec.backups.retentionDays}] if _spec.size == \"large\" else []");
  write(kDatabase, read(kDatabase) + "items = [_instance] + _replica\n");
  const doc::Value plain = report();
  CHECK(places_of(plain, "render/unreached-branch") == place);
  CHECK_CONTAINS(findings_with(plain, "render/unreached-branch").at(0)["message"].str(), "the Replica");
  CHECK(plain["ok"] == true);

  const doc::Value changed = report({"validate", "--changed-since", "HEAD"});
  CHECK(not_passing(changed) == "explore:fail");
  CHECK(places_of(changed, "kcl/runtime") == place);

  commit();
  edit(kDatabase, "\"17\"", "\"18\"");
  CHECK(not_passing(report({"validate", "--changed-since", "HEAD"})) == "");
}

TEST_CASE_FIXTURE(DiffedPlatform, "validate --watch: it checks again on save, and outlives a broken configuration") {
  const TemporaryFolder elsewhere;
  const fs::path log = elsewhere.write("log", "");
  const BackgroundProcess watcher(
      {.arguments = {program_path().string(), "validate", "--offline", "--watch"}, .directory = path()}, log);
  const auto await = [&](std::string_view text) {
    wait_until(text, [&] { return has_substring(read_file(log), text); });
  };
  await("Watching for changes");
  CHECK_FALSE(has_substring(read_file(log), "enormous"));
  edit("crosscheck.yaml", "version: 1", "version: 7");
  await("version 7 is not known");
  edit("crosscheck.yaml", "version: 7", "version: 1");
  edit(kOrders, "medium", "enormous");
  await("enormous");
}

TEST_CASE_FIXTURE(DiffedPlatform, "diff: the XRs of a cluster are rendered too" * doctest::test_suite("cluster")) {
  Cluster cluster;
  cluster.apply_yaml(R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: databases.platform.example.org}
spec:
  group: platform.example.org
  scope: Namespaced
  names: {kind: Database, plural: databases}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
apiVersion: platform.example.org/v1alpha1
kind: Database
metadata: {name: live, namespace: default}
spec: {size: large, storageGB: 500}
)");
  edit(kDatabase, "db.m7g.2xlarge", "db.m8g.2xlarge");
  CHECK(changes_of(diff()) == "");
  const ProcessResult result = run({"diff", "--base", "HEAD", "--kubeconfig", cluster.kubeconfig().string()});
  CHECK_CONTAINS(result.out, "of Database/default/live in cluster test");
  CHECK_CONTAINS(result.out, "db.m8g.2xlarge");
  CHECK(run({"diff", "--base", "HEAD", "--kubeconfig", cluster.kubeconfig().string(), "--context", "test-nobody"})
            .status == 2);
}

}  // namespace crosscheck::test
