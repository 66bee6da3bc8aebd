#include <random>

#include "delivery/convert.h"
#include "delivery/flux.h"
#include "support/check.h"

namespace crosscheck::deliver {
namespace {

using test::yaml;

Delivery one_entry(const std::string& scope, const std::string& spec) {
  return parse_delivery(yaml("{version: 1, kustomizations: [{name: apps, namespace_name: cd, scope: " + scope +
                             ", spec: " + spec + "}]}"));
}

doc::Value reimported(const std::vector<doc::Value>& documents) {
  report::Findings warnings;
  return to_document(import_documents(documents, "eu", warnings));
}

constexpr const char* kPlainSpec = "{source: {name: repo, namespace: cd}, path: apps}";

}  // namespace

TEST_CASE("construct gives nothing for no block, and no defaults") {
  for (const char* nothing : {"", "null", "[]", "[null]"}) {
    CHECK_FALSE(construct_cluster_spec(nothing));
    CHECK_FALSE(construct_group_spec(nothing));
  }
  const Spec spec = *construct_group_spec(R"([{"path": "a", "source": [null]}])")->atomic_spec;
  CHECK_FALSE(spec.source);
  CHECK(spec.interval.empty());
  CHECK(construct_meta("").labels.empty());
  CHECK_THROWS_AS(construct_cluster_spec(R"([{"prune": "testPrune"}])"), std::runtime_error);
}

TEST_CASE("flatten always has four keys, and the source only if there is one") {
  CHECK(flatten_cluster_spec(std::nullopt) == "null");
  CHECK(flatten_group_spec(GroupSpec{}) == "null");
  CHECK(flatten_cluster_spec(Spec{}) == R"([{"path":"","prune":false,"interval":"","target_namespace":""}])");
  const std::string full =
      R"([{"path":"a","prune":true,"interval":"5m","target_namespace":"t","source":[{"name":"n","namespace":"s"}]}])";
  CHECK(flatten_group_spec(construct_group_spec(full)) == full);
  CHECK(flatten_cluster_status(R"({"conditions": {"Ready": {"status": "TRUE"}}})") == R"({"state":"TRUE"})");
  CHECK(flatten_cluster_status(R"({"conditions": {}})") == "null");
  CHECK(flatten_group_status(R"({"phase": "APPLIED", "details": {"applied": 1}})") == R"({"phase":"APPLIED"})");
}

TEST_CASE("a spec changes with its text, but an interval only with its value") {
  const auto differ = [](const char* a, const char* b) { return has_spec_changed({.interval = a}, {.interval = b}); };
  CHECK_FALSE(differ("300s", "5m"));
  CHECK_FALSE(differ("10000h", "10000h1ns"));
  CHECK_FALSE(differ("1d", "1d"));
  CHECK(differ("1d", "24h"));
  CHECK(has_spec_changed({.path = "./a"}, {.path = "a"}));
  CHECK_FALSE(has_spec_changed({.source = Source{"n", "s"}}, {.source = Source{"n", "s", "GitRepository"}}));
}

TEST_CASE("an interval must suit both Go and Flux") {
  const auto fix = [](const char* interval) { return check_interval(interval, {}).at(0).fix; };
  CHECK(fix("1d") == "write `24h`");
  CHECK(fix("+5m") == "write `5m`");
  CHECK(fix(".5m") == "write `30s`");
  for (const char* refused : {"0s", "2562048h", "100us", "5", "-5m"})
    CHECK(report::has_failure(check_interval(refused, {})));
  CHECK(check_interval("30s", {}).at(0).severity == report::Severity::kWarning);
  CHECK(check_interval("1.5h", {}).empty());
}

TEST_CASE("delivery.yaml is strict") {
  const auto fault = [](const char* scope, const char* spec) {
    return std::string(test::error_of([&] { one_entry(scope, spec); }).what());
  };
  CHECK_CONTAINS(fault("{cluster: {name: a}, cluster_group: {name: b}}", kPlainSpec), "exactly one of");
  CHECK_CONTAINS(fault("{}", kPlainSpec), "exactly one of");
  CHECK(fault("{cluster: {name: a}}", "{source: {name: r}, path: a}") == "`source` needs `namespace`");
  CHECK(fault("{cluster: {name: a}}", "{source: {name: r, namespace: n}, pth: a}") == "unknown key `pth` in `spec`");
  CHECK_THROWS_AS(parse_delivery(yaml("version: 1")), Error);
  CHECK_CONTAINS(check_values(one_entry("{cluster: {name: a}}", "{source: {name: r, namespace: cd}, path: a/../../b}"))
                     .at(0)
                     .message,
                 "climbs out");
}

TEST_CASE("the wire form omits zeros, and a group wraps its spec; Flux always gets prune") {
  CHECK(
      doc::to_json(to_wire(one_entry("{cluster_group: {name: prod}}", kPlainSpec).kustomizations[0])) ==
      R"({"kustomization":{"fullName":{"clusterGroupName":"prod","name":"apps","namespaceName":"cd"},"meta":{"parentReferences":null},)"
      R"("spec":{"atomicSpec":{"interval":"5m","path":"apps","source":{"name":"repo","namespace":"cd"}}}}})");
  CHECK(to_flux(one_entry("{cluster: {name: a}}", kPlainSpec).kustomizations[0])["spec"] ==
        yaml("{interval: 5m, path: apps, prune: false, sourceRef: {kind: GitRepository, name: repo, namespace: cd}}"));
}

TEST_CASE("Terraform's state and its JSON view import alike") {
  const std::string attributes =
      "{id: u, name: apps, namespace_name: cd, scope: [{cluster: [], cluster_group: [{name: prod}]}], status: {phase: "
      "APPLIED},"
      " meta: [{labels: {tmc.cloud.vmware.com/creator: x}, annotations: null, description: '', uid: u}],"
      " spec: [{interval: null, path: apps, prune: false, source: [{name: repo, namespace: cd}], target_namespace: "
      "''}]}";
  const std::string resource = "mode: managed, type: tanzu-mission-control_kustomization";
  const doc::Value expected = to_document(one_entry("{cluster_group: {name: prod}}", kPlainSpec));
  CHECK(reimported({yaml("{resources: [{type: other, instances: [{}]}, {" + resource +
                         ", instances: [{attributes: " + attributes + "}]}]}")}) == expected);
  CHECK(reimported({yaml("{values: {root_module: {child_modules: [{resources: [{" + resource +
                         ", values: " + attributes + "}]}]}}}")}) == expected);
  CHECK_THROWS_AS(reimported({yaml("{resources: []}")}), Error);
}

TEST_CASE("any entry survives each export and import") {
  std::mt19937 random(7);
  const auto pick = [&](std::initializer_list<const char*> choices) {
    return std::string(choices.begin()[random() % choices.size()]);
  };
  for (int i = 0; i < 200; ++i) {
    Delivery delivery = one_entry(
        pick({"{cluster: {name: eu}}", "{cluster_group: {name: prod}}", "{cluster: {name: eu, provisioner_name: p}}"}),
        kPlainSpec);
    Kustomization& entry = delivery.kustomizations[0];
    entry.spec.prune = random() % 2 == 0;
    entry.spec.source->kind = pick({"", "OCIRepository", "Bucket", "ExternalArtifact"});
    entry.spec.target_namespace = pick({"", "web"});
    entry.meta = {pick({"", "${not} %{code}", "a\nb"}), {{"team", pick({"a", "true"})}}};
    CHECK(reimported({to_wire(entry)}) == to_document(delivery));
    CHECK(reimported({to_terraform(delivery)}) == to_document(delivery));
    entry.scope = {.name = "eu"};
    CHECK(reimported({to_flux(entry)}) == to_document(delivery));
  }
}

TEST_CASE("inventory ids are read from both ends") {
  CHECK(InventoryEntry::parse("web_api_apps_Deployment").label() == "Deployment.apps web/api");
  CHECK(InventoryEntry::parse("_web__Namespace").label() == "Namespace web");
  CHECK(InventoryEntry::parse("_system__view_rbac.authorization.k8s.io_ClusterRole").name == "system:view");
}

}  // namespace crosscheck::deliver
