#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>

#include "base/text.h"
#include "doc/json.h"
#include "doc/yaml.h"
#include "support/platform.h"

namespace crosscheck::test {
namespace {

/// A copy of the platform whose WebApp gains optional fields and the code that uses them.
class ExploredApp : public Platform {
 public:
  /// `property` is one line of flow YAML.
  void offer(const std::string& property) const {
    edit("apis/webapp/definition.yaml", "                image:\n",
         "                " + property + "\n                image:\n");
  }

  /// Adds a statement before the last, and returns its place.
  std::string run_before_output(const std::string& statement) const {
    const std::string last = "items = [_deployment";
    const std::string text = read(kCode);
    const std::string before = text.substr(0, text.find(last));
    edit(kCode, last, statement + "\n" + last);
    return std::string(kCode) + ":" + std::to_string(std::count(before.begin(), before.end(), '\n') + 1);
  }

  doc::Value explore(int runs, std::vector<std::string> more = {}) const {
    more.insert(more.begin(), {"explore", "webapp", "--offline", "--runs", std::to_string(runs)});
    return report(std::move(more));
  }

  static constexpr const char* kCode = "apis/webapp/kcl/main.k";
};

doc::Value explored_fault_at(const doc::Value& report, const std::string& place) {
  for (const doc::Value& fault : report["faults"].items()) {
    if (place_of(fault) == place) return fault;
  }
  return {};
}

struct PlantedFault {
  const char* property;
  /// Code that is wrong for some values of it. If it starts with `[`, resources to compose.
  const char* code;
  const char* rule;
};

constexpr PlantedFault kPlantedFaults[] = {
    {"tls: {type: object, properties: {secret: {type: string}, issuer: {type: object, properties: {name: {type: "
     "string}}}}}",
     "_issuer = _spec.tls.issuer.name if _spec.tls else ''", "kcl/runtime"},
    {"aliases: {type: array, items: {type: string}}", "_alias = _spec.aliases[0] if 'aliases' in _spec else ''",
     "kcl/runtime"},
    {"shards: {type: integer, minimum: 0, maximum: 8}", "_each = 64 // _spec.shards if 'shards' in _spec else 0",
     "kcl/runtime"},
    {"tier: {type: string, enum: [gold, silver, bronze]}",
     "_cpu = {gold = {cpu = 4}, silver = {cpu = 2}}[_spec.tier].cpu if _spec.tier else 1", "kcl/runtime"},
    {"owner: {type: string}", "_domain = _spec.owner.split('@')[1] if _spec.owner else ''", "kcl/runtime"},
    {"timeout: {type: string, pattern: '^[0-9]{1,3}(s|h)$'}",
     "_seconds = int(_spec.timeout.removesuffix('s')) if _spec.timeout else 30", "kcl/runtime"},
    {"mode: {type: string}", "_mode = _spec.mode + 1 if _spec.mode == 'legacy-v1' else ''", "kcl/runtime"},
    {"workers: {type: integer, minimum: 1}", "_pool = _spec.pool.size if _spec.workers == 4096 else 0", "kcl/runtime"},
    {"cache: {type: object, properties: {enabled: {type: boolean}, shared: {type: boolean}, url: {type: string}}}",
     "_url = _spec.cache.url.lower() if _spec.cache?.enabled and _spec.cache?.shared else ''", "kcl/runtime"},
    {"jobs: {type: array, items: {type: object, properties: {command: {type: string}}}}",
     "_commands = ['run ' + job.command for job in _spec.jobs or []]", "kcl/runtime"},
    {"announce: {type: boolean}",
     "_up = _params.ocds.deployment.Resource.status.replicas if _spec.announce and 'deployment' in _params.ocds else 0",
     "kcl/runtime"},
    {"debug: {type: boolean}", "[_thing('v1', 'ConfigMap', 'service', 'debug', {})] if _spec.debug else []",
     "render/duplicate-key"},
    {"queues: {type: array, items: {type: string, enum: [mail, sms]}}",
     "[_thing('v1', 'ConfigMap', q, q, {}) for q in _spec.queues or []]", "render/duplicate-key"},
    {"identity: {type: boolean}", "[_thing('v1', 'ServiceAccount', 'identity', _name, {})] if _spec.identity else []",
     "render/duplicate-object"},
    {"canary: {type: boolean}",
     "[_thing('v1', 'ConfigMap', 'canary', 'canary', {metadata.labels = {of = _name + '-canary'}})] if _spec.canary "
     "else []",
     "schema/"},
    {"adminPort: {type: integer, minimum: 1, maximum: 65535}",
     "[_thing('v1', 'Service', 'admin', 'admin', {spec = {selector = _selector, ports = [{port = _spec.adminPort + 1, "
     "targetPort = 'http'}]}})] if _spec.adminPort else []",
     "schema/"},
    {"retries: {type: integer}",
     "[_thing('v1', 'ConfigMap', 'retries', 'retries', {data = {retries = _spec.retries}})] if _spec.retries else []",
     "schema/"},
    {"frozen: {type: boolean}",
     "[_thing('v1', 'ConfigMap', 'frozen', 'frozen', {imutable = True})] if _spec.frozen else []",
     "schema/unknown-field"},
    {"profile: {type: string, pattern: '^[A-Za-z]{1,8}$'}",
     "[_thing('v1', 'ConfigMap', 'profile', 'profile-' + _spec.profile, {})] if _spec.profile else []",
     "render/failed"},
    {"tracing: {type: object, properties: {depth: {type: string, enum: [app, kernel]}}}",
     "[_thing('v1', 'Pod', 'tracer', 'tracer', {spec = {**_pod, hostPID = True}})] if _spec.tracing?.depth == 'kernel' "
     "else []",
     "polaris/hostPIDSet"},
};

bool points_at_planted(const doc::Value& finding, const std::string& place, std::string_view rule) {
  const doc::List& related = finding["related"].items();
  const std::vector<std::string> rules = finding["rules"].strings();
  return finding["severity"].str() == "error" &&
         std::any_of(rules.begin(), rules.end(), [&](const std::string& id) { return id.starts_with(rule); }) &&
         (place_of(finding) == place ||
          std::any_of(related.begin(), related.end(), [&](const doc::Value& one) { return place_of(one) == place; }));
}

TEST_CASE("explore finds no fault in the example platform and takes every branch") {
  const Platform platform;
  const doc::Value report = platform.report({"explore", "--offline", "--runs", "48", "--lcov", "branches.info"});
  CHECK(not_passing(report) == "");
  CHECK(report["targets"].size() == 3);
  CHECK(has_substring(platform.read("branches.info"),
                      "SF:apis/database/kcl/main.k\nBRDA:24,12,1,1\nBRDA:24,12,0,1\nBRF:2\nBRH:2\n"));
  // An image without a tag is the XR's doing.
  CHECK(places_of(report, "explore/requested") == "apis/webapp/kcl/main.k:28");
}

TEST_CASE("explore finds twenty faults planted behind optional fields") {
  const ExploredApp app;
  app.run_before_output("_more = []");
  app.edit(ExploredApp::kCode, "+ _autoscalers", "+ _autoscalers + _more");
  std::vector<std::string> places;
  for (const PlantedFault& fault : kPlantedFaults) {
    app.offer(fault.property);
    // Each has its own copy of the helper, so that every part of a resource is written on its line.
    const std::string code = replace_all(
        fault.code, "_thing(",
        "(lambda v: str, k: str, key: str, n: str, rest: any -> any { {apiVersion = v, kind = k, metadata = {name = n, "
        "annotations = {'krm.kcl.dev/composition-resource-name' = key}}} | rest })(");
    places.push_back(app.run_before_output(code.starts_with('[') ? "_more += " + code : code));
  }
  REQUIRE(places.size() == 20);
  CHECK(not_passing(app.report({"explore", "webapp", "--offline", "--runs", "1"})) == "");

  const doc::Value report = app.explore(1000);
  const doc::List& findings = report["findings"].items();
  for (std::size_t i = 0; i < places.size(); ++i) {
    INFO(std::string(kPlantedFaults[i].code));
    CHECK(std::any_of(findings.begin(), findings.end(), [&](const doc::Value& finding) {
      return points_at_planted(finding, places[i], kPlantedFaults[i].rule);
    }));
  }
  CHECK(not_passing(report) == "render:fail duplicates:fail schema:fail policy:fail");
}

TEST_CASE("explore reports a fault once with the smallest XR, and saves it as an example that fails") {
  const ExploredApp app;
  app.offer(kPlantedFaults[0].property);
  const std::string place = app.run_before_output("_issuer = _spec.tls.issuer.name if 'tls' in _spec else ''");
  REQUIRE(not_passing(app.report({"validate", "examples/storefront.yaml"})).find("render") == std::string::npos);
  const doc::Value report = app.explore(100, {"--save"});
  CHECK(places_of(report, "kcl/runtime") == place);
  const doc::Value fault = explored_fault_at(report, place);
  CHECK(fault["xr"]["spec"].keys().size() == 2);
  CHECK(doc::to_json(fault["xr"]["spec"]["tls"]) == "{}");
  CHECK(fault["observed"].str() == "absent");
  CHECK(doc::parse_yaml_document(app.read(fault["saved"].str())) == fault["xr"]);
  CHECK(places_of(app.report({"validate", fault["saved"].str()}), "kcl/runtime") == place);
}

TEST_CASE("explore reports the resources that the pinned KCL repeats as one fault") {
  const ExploredApp app;
  app.offer("bucket: {type: object, properties: {enabled: {type: boolean}, versioning: {type: boolean}}}");
  app.run_before_output(R"(_more = []
if _spec.bucket?.enabled:
    _bucket = {apiVersion = "v1", kind = "ConfigMap", metadata = _metadata("bucket")}
    if _spec.bucket.versioning:
        _bucket.immutable = True
    _more += [_bucket]
if _spec.replicas > 100:
    _more += [_account])");
  app.edit(ExploredApp::kCode, "+ _autoscalers", "+ _autoscalers + _more");
  CHECK(not_passing(app.explore(64)) == "");
  app.edit("functions.yaml", "function-kcl:v0.12.3", "function-kcl:v0.12.0");
  const doc::Value report = app.explore(64);
  CHECK(not_passing(report) == "duplicates:fail");
  const std::vector<doc::Value> replays = findings_with(report, "kcl/replayed-statement");
  REQUIRE(replays.size() == 1);
  CHECK(places_of(report, "render/duplicate-key") == place_of(replays[0]));
  CHECK(doc::to_json(explored_fault_at(report, place_of(replays[0]))["xr"]["spec"]["bucket"]) == R"({"enabled":true})");
}

TEST_CASE("explore tries only XRs that the CEL rules accept") {
  const ExploredApp app;
  app.run_before_output(
      "_spare = 1 // max(0, _spec.autoscaling.maxReplicas - _spec.replicas) if _spec.autoscaling else 0");
  CHECK(not_passing(app.explore(100)) == "");
  app.edit("apis/webapp/definition.yaml", "maxReplicas > self.replicas", "maxReplicas > -100");
  CHECK(not_passing(app.explore(100)).starts_with("render:fail"));
}

TEST_CASE("explore takes an assert for a rejection and suggests a rule that prevents it") {
  const ExploredApp app;
  const std::string place = app.run_before_output("assert _spec.replicas < 40, 'too many replicas'");
  const doc::Value report = app.explore(100);
  CHECK(not_passing(report) == "");
  REQUIRE(places_of(report, "explore/rejection") == place);
  CHECK(has_substring(findings_with(report, "explore/rejection")[0]["fix"].str(),
                      "`!(has(self.replicas) && self.replicas >= 40)`"));
}

TEST_CASE("explore names unread fields and missed branches, but not fields that are copied whole") {
  const ExploredApp app;
  app.offer("legacy: {type: object, properties: {colour: {type: string}}}");
  app.offer("notes: {type: object, properties: {team: {type: string}}}");
  app.edit(ExploredApp::kCode, "**_spec.env", "**_spec.env, **_spec.notes");
  const std::string place = app.run_before_output("_never = 1 if _spec.replicas > 100 else 0");
  const doc::Value report = app.explore(64);
  const std::vector<doc::Value> unread = findings_with(report, "explore/unread-field");
  REQUIRE(unread.size() == 1);
  CHECK(unread[0]["path"].str() == "spec.legacy");
  const doc::Value& missed = report["coverage"].at(0)["missed"];
  REQUIRE(missed.size() == 1);
  CHECK(place.ends_with(":" + doc::to_text(missed.at(0)["line"])));
}

TEST_CASE("explore gives one result for a seed on any number of threads") {
  const ExploredApp app;
  app.offer(kPlantedFaults[4].property);
  app.run_before_output(kPlantedFaults[4].code);
  const auto output = [&](const char* jobs, const char* seed) {
    const std::string before = environment_variable("CROSSCHECK_JOBS");
    setenv("CROSSCHECK_JOBS", jobs, 1);
    const doc::Value report = app.explore(100, {"--seed", seed});
    before.empty() ? unsetenv("CROSSCHECK_JOBS") : setenv("CROSSCHECK_JOBS", before.c_str(), 1);
    return doc::to_json(report);
  };
  CHECK(output("1", "7") == output("5", "7"));
}

TEST_CASE("explore starts from the XRD when there is no example, and is unchecked when nothing is accepted") {
  const ExploredApp app;
  fs::remove(app.path() / "examples/storefront.yaml");
  CHECK(app.explore(20)["targets"].at(0)["rendered"].as_int() > 10);
  app.edit("apis/webapp/definition.yaml", "!has(self.autoscaling) ||", "self.replicas < 0 &&");
  const doc::Value report = app.explore(20);
  CHECK(not_passing(report) ==
        "render:unchecked reconcile:unchecked duplicates:unchecked schema:unchecked policy:unchecked");
  CHECK(findings_with(report, "explore/unexplored").size() == 1);
}

TEST_CASE("explore refuses bounds that make no sense, and ends when its time is up") {
  const Platform platform;
  CHECK_THROWS(platform.report({"explore", "--runs", "0"}));
  CHECK_THROWS(platform.report({"explore", "--time", "soon"}));
  CHECK(platform.report({"explore", "database", "--offline", "--time", "1ns"})["targets"].at(0)["runs"].as_int() == 64);
}

}  // namespace
}  // namespace crosscheck::test
