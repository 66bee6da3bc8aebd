#include "base/files.h"
#include "base/parallel.h"
#include "schema/fixtures.h"
#include "schema/sources/cache.h"
#include "schema/sources/shelf.h"
#include "schema/sources/version_range.h"
#include "support/scripted_server.h"

namespace crosscheck::schema {
namespace {

using test::crd_text;
using test::custom_object;
using test::faults_of;

Verdict check_builtin(const std::string& text, const std::string& version = "") {
  Sources sources;
  return Catalog(sources, {.kubernetes_version = version}).check(test::yaml(text));
}

Verdict check_against(const std::string& schema, const std::string& spec) {
  Sources sources;
  Catalog catalog(sources);
  catalog.add(test::yaml(crd_text("Thing", schema)));
  return catalog.check(custom_object("Thing", spec));
}

TEST_CASE("findings point at the field to edit and say how") {
  Sources sources;
  Catalog catalog(sources);
  catalog.add_text(sources.add("xrd.yaml", test::kDatabaseXrd));
  const auto described = [&](const std::string& spec) {
    const FileId file =
        sources.add("xr.yaml", "apiVersion: example.org/v1\nkind: Database\nmetadata: {name: a}\nspec:\n" + spec);
    const report::Findings findings = catalog.check(doc::parse_yaml_document(sources.text(file), file)).findings;
    REQUIRE(findings.size() == 1);
    return sources.describe(findings[0].origin) + " " + findings[0].message + "; " + findings[0].fix;
  };
  CHECK(described("  size: small\n  replica: 2") ==
        "xr.yaml:6:3 `spec.replica` is not a known field; did you mean `replicas`?");
  CHECK(described("  size: smal") ==
        R"(xr.yaml:5:3 `spec.size` must be one of "small", "large", not "smal"; did you mean `small`?)");
  CHECK(described("  size: small\n  replicas: '2'") ==
        R"(xr.yaml:6:3 `spec.replicas` must be an integer, not a string ("2"); remove the quotes)");
  CHECK(described("  replicas: 2") == "xr.yaml:4:1 `spec.size` is required; add `size`");
  CHECK(described("  size: large\n  replicas: 1") ==
        "xr.yaml:6:3 `spec.replicas` is refused: a large database needs more than 1 replica; ");
  CHECK(described("  size: large") ==
        "xr.yaml:4:1 `spec.replicas` is refused: a large database needs more than 1 replica; ");
}

TEST_CASE("built-in kinds are checked offline") {
  CHECK(faults_of(check_builtin("{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {replicas: '3', "
                                "selector: {}, template: {}}}")) == "type spec.replicas");
  const Verdict secret = check_builtin("{apiVersion: v1, kind: Secret, metadata: {name: a}, datta: {}}");
  CHECK(faults_of(secret) == "unknown-field datta");
  CHECK(secret.findings[0].fix == "did you mean `data`?");
  CHECK(faults_of(
            check_builtin("{apiVersion: v1, kind: ResourceQuota, metadata: {name: a}, spec: {hard: {memory: 1GB}}}")) ==
        "quantity spec.hard.memory");
  CHECK(faults_of(check_builtin("{apiVersion: apps/v1, kind: Deploymnet}")) == "unserved-version kind");
  CHECK(check_builtin("{apiVersion: v1, kind: Deployment}").findings.at(0).fix == "use `apps/v1`");
  CHECK(check_builtin("{apiVersion: example.org/v1, kind: Deployment}").outcome == Outcome::kNoSchema);
  CHECK(faults_of(check_builtin("[1]")) == "required apiVersion, required kind");
}

TEST_CASE("no message shows the values of a Secret") {
  const Verdict verdict = check_builtin(
      "{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: hunter2!}, stringData: {b: 987654}}");
  REQUIRE(verdict.findings.size() == 2);
  for (size_t i = 0; i < 2; ++i) {
    const std::string shown = verdict.findings[i].message + to_server_message(verdict.violations[i]) +
                              doc::to_json(verdict.violations[i].value);
    CHECK_FALSE((has_substring(shown, "hunter2") || has_substring(shown, "987654")));
    CHECK(verdict.findings[i].sensitive);
  }
}

TEST_CASE("kinds and fields follow the Kubernetes version") {
  const std::string budget = "{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: a}}";
  CHECK(check_builtin(budget, "1.24").outcome == Outcome::kValid);
  for (const char* version : {"v1.25.3", "1.27", "1.40", ""})
    CHECK(faults_of(check_builtin(budget, version)) == "removed-api apiVersion");
  CHECK(check_builtin(budget).findings[0].fix == "use `policy/v1`");
  CHECK_CONTAINS(check_builtin("{apiVersion: extensions/v1beta1, kind: Deployment}").findings.at(0).message,
                 "removed in Kubernetes 1.16");
  const std::string flow = "{apiVersion: flowcontrol.apiserver.k8s.io/v1beta2, kind: FlowSchema, metadata: {name: a}}";
  CHECK(check_builtin(flow, "1.28").outcome == Outcome::kValid);
  CHECK(faults_of(check_builtin(flow, "1.29")) == "removed-api apiVersion");
  const std::string pod =
      "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {resources: {}, containers: [{name: a, image: a}]}}";
  CHECK(faults_of(check_builtin(pod, "1.31")) == "unknown-field spec.resources");
  CHECK(check_builtin(pod, "1.32").outcome == Outcome::kValid);
  Sources sources;
  CHECK(Catalog(sources, {.kubernetes_version = "1.31"}).version_remark() == "");
  CHECK_CONTAINS(Catalog(sources, {.kubernetes_version = "1.27"}).version_remark(), "with the fields of 1.29");
  CHECK_CONTAINS(test::error_of([&] { return Catalog(sources, {.kubernetes_version = "latest"}); }).what(),
                 "not a Kubernetes version");
}

TEST_CASE("a composed resource may have what Crossplane gives it") {
  Sources sources;
  const Catalog catalog(sources);
  const doc::Value role = test::yaml(
      "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole,"
      " metadata: {generateName: a-, namespace: team, ownerReferences: [{apiVersion: a/v1, kind: A, name: a, uid: "
      "''}]}}");
  CHECK(faults_of(catalog.check(role, {.composed = true})) == "");
  CHECK(faults_of(catalog.check(role)) == "scope metadata.namespace, required metadata.ownerReferences[0].uid");
  const Verdict homeless =
      catalog.check(test::yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"), {.composed = true});
  CHECK(faults_of(homeless) == "scope metadata.namespace");
  CHECK(homeless.outcome == Outcome::kValid);
}

TEST_CASE("what cannot be evaluated is unchecked, never valid") {
  for (const char* schema : {"{type: string, x-kubernetes-validations: [{rule: self.fromTheFuture()}]}",
                             "{type: string, x-kubernetes-validations: [{rule: self}]}",
                             "{x-kubernetes-preserve-unknown-fields: true, x-kubernetes-validations: [{rule: 'true'}]}",
                             "{type: string, pattern: '(?=a)'}", "{type: text}", "{$ref: '#/a'}"}) {
    CHECK_MESSAGE(check_against(schema, "a").outcome == Outcome::kUnchecked, schema);
  }
}

TEST_CASE("the cost budget of an object and the limit on defaults are reached") {
  const std::string items = "[" + join(std::vector<std::string>(20, std::string(8000, 'a')), ",") + "]";
  const Verdict costly = check_against(
      "{type: array, items: {type: string, x-kubernetes-validations: [{rule: self.contains(self)}]}}", items);
  CHECK(faults_of(costly) == "cel spec[15]");
  CHECK_CONTAINS(costly.findings.at(0).message, "running out of cost budget");
  std::string schema =
      "{type: array, items: {type: integer}, default: [" + join(std::vector<std::string>(2000, "1"), ",") + "]}";
  for (int level = 0; level < 4; ++level)
    schema = "{type: array, default: [{}, {}, {}, {}, {}, {}], items: {type: object, properties: {a: " + schema + "}}}";
  CHECK_CONTAINS(check_against(schema, "null").findings.at(0).message, "defaults add too many values");
}

TEST_CASE("a CRD in a file is parsed only when its kind is checked") {
  Sources sources;
  Catalog catalog(sources);
  const std::string text =
      crd_text("Broken", "{never closed") + "---\n" + crd_text("Thing", "{type: string}") + "---\nkind: Other\n";
  CHECK(catalog.add_text(sources.add("crds.yaml", text), true).size() == 1);
  std::vector<Outcome> outcomes(40);
  parallel_for(
      outcomes.size(),
      [&](size_t i) { outcomes[i] = catalog.check(custom_object("Thing", i % 2 == 0 ? "a" : "1")).outcome; }, 4);
  for (size_t i = 0; i < outcomes.size(); ++i) CHECK(outcomes[i] == (i % 2 == 0 ? Outcome::kValid : Outcome::kInvalid));
  const Verdict broken = catalog.check(custom_object("Broken", "a"));
  CHECK(broken.outcome == Outcome::kUnchecked);
  CHECK(sources.locate(broken.findings.at(0).related.at(0).origin).path == "crds.yaml");
}

TEST_CASE("a CRD is found however it is written") {
  const std::string block = crd_text("Thing", "{type: string}");
  CHECK(peek_crd(block) == std::pair<std::string, std::string>("example.org", "Thing"));
  const doc::Value crd = test::yaml(block);
  const doc::Value list = doc::Value::map({{"apiVersion", "v1"}, {"kind", "List"}, {"items", doc::Value::list({crd})}});
  for (const std::string& text :
       {replace_all(block, "\n", "\r\n"), replace_all(block, "kind: Thing", "kind: Thing # note"), doc::to_json(crd),
        doc::to_yaml(list), doc::to_json(list), replace_all(doc::to_json(crd), "\"kind\":", "kind: ")}) {
    Sources sources;
    Catalog catalog(sources);
    catalog.add_text(sources.add("crd", text));
    CHECK_MESSAGE(faults_of(catalog.check(custom_object("Thing", "1"))) == "type spec", text);
  }
}

TEST_CASE("schemas come from folders, the pull cache and kubeconform locations, in that order") {
  const TemporaryFolder folder;
  folder.write("crds/deep/a.yml", crd_text("First", "{type: string}"));
  for (const char* kind : {"First", "Second"})
    CHECK(save_definition(folder.path() / "cache", test::yaml(crd_text(kind, "{type: boolean}"))));
  for (const char* kind : {"second", "third"}) {
    folder.write(std::string("catalog/example.org/") + kind + "_v1.json",
                 R"({"type": "object", "properties": {"apiVersion": {"type": "string"},
      "spec": {"type": "integer", "x-kubernetes-validations": [{"rule": "self > 1"}]}}, "additionalProperties": false})");
  }
  folder.write("catalog/master-standalone-strict/fourth-example-v1.json", R"({"properties": {"spec": {"const": 4}}})");
  Sources sources;
  const Catalog catalog(
      sources, {.locations = {folder.path() / "crds", folder.path() / "catalog"}, .cache = folder.path() / "cache"});
  CHECK(catalog.check(custom_object("First", "a")).outcome == Outcome::kValid);
  CHECK(catalog.check(custom_object("Second", "true")).outcome == Outcome::kValid);
  CHECK(faults_of(catalog.check(custom_object("Third", "1"))) == "cel spec");
  CHECK(faults_of(catalog.check(custom_object("Fourth", "1"))) == "enum spec");
  CHECK(catalog.check(custom_object("../example.org/Second", "1")).outcome == Outcome::kNoSchema);
  CHECK_CONTAINS(test::error_of([&] { return Catalog(sources, {.locations = {folder.path() / "absent"}}); }).what(),
                 "does not exist");
  CHECK_CONTAINS(test::error_of([&] { return Catalog(sources, {.locations = {"{{.Kind}}.json"}}); }).what(),
                 "unknown variable `.Kind`");
  CHECK_CONTAINS(test::error_of([&] { save_definition(folder.path(), test::yaml(crd_text("../Out", "{}"))); }).what(),
                 "malformed group or kind");
}

TEST_CASE("a kubeconform URL is asked once, and a failure is not a missing schema") {
  const test::ScriptedServer server([](const net::ServedRequest& request) {
    net::HttpResponse response;
    response.status = request.path == "/example.org/thing.json"   ? 200
                      : request.path == "/example.org/flaky.json" ? 503
                                                                  : 404;
    response.body = R"({"properties": {"spec": {"type": "string"}}})";
    return response;
  });
  const TemporaryFolder cache;
  const auto outcome = [&](const char* kind, bool offline) {
    Sources sources;
    return Catalog(sources, {"", {server.url() + "/{{ .Group }}/{{.ResourceKind}}.json"}, cache.path(), offline})
        .check(custom_object(kind, "1"))
        .outcome;
  };
  CHECK(outcome("Thing", true) == Outcome::kUnchecked);
  CHECK(outcome("Thing", false) == Outcome::kInvalid);
  CHECK(outcome("Thing", true) == Outcome::kInvalid);
  CHECK(server.requests().size() == 1);
  CHECK(outcome("Other", false) == Outcome::kNoSchema);
  CHECK(outcome("Flaky", false) == Outcome::kUnchecked);
}

TEST_CASE("a version range takes the highest release that fits") {
  const std::vector<std::string> tags = {"latest", "v0.2.1",  "v0.3.0", "v1.2.0",
                                         "v1.2.5", "v1.10.0", "v2.0.0", "v3.0.0-rc.1"};
  for (const auto& [range, tag] : std::vector<std::pair<std::string, std::string>>{{">=v1.0.0", "v2.0.0"},
                                                                                   {">= 1.2, <2", "v1.10.0"},
                                                                                   {"v1", "v1.10.0"},
                                                                                   {"1.2.x", "v1.2.5"},
                                                                                   {"~1.2.0", "v1.2.5"},
                                                                                   {"^0.2.0", "v0.2.1"},
                                                                                   {"^1.2", "v1.10.0"},
                                                                                   {"<=1.2", "v1.2.5"},
                                                                                   {"0.2 - 1.2.0", "v1.2.0"},
                                                                                   {"<0.3 || 1.2.0", "v1.2.0"},
                                                                                   {"*", "v2.0.0"},
                                                                                   {">2", "none"}}) {
    CHECK(is_version_range(range));
    CHECK_MESSAGE(highest_in_range(range, tags).value_or("none") == tag, range);
  }
  CHECK_FALSE((is_version_range("v1.2.0") || is_version_range("latest") || is_version_range("")));
  CHECK_CONTAINS(test::error_of([&] { highest_in_range(">=one", tags); }).what(), "not a version range");
}

}  // namespace
}  // namespace crosscheck::schema
