#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "cli/tested.h"
#include "doc/json.h"
#include "support/check.h"
#include "support/platform.h"
#include "support/program.h"

namespace crosscheck::test {
namespace {

struct Break {
  const char* file;
  const char* from;
  const char* to;
  const char* test;
  /// Text on the line that the failure must name, if that is not the line that was changed.
  const char* blamed = nullptr;
};

constexpr Break kBreaks[] = {
    {kQueue, "large = \"100000\"", "large = \"10000\"", "a large queue is deep"},
    {kQueue, "_depths[_xr.spec.size]", "\"1000\"", "a large queue is deep"},
    {kQueue, "data.depth = depth", "data.depth = \"1\"", "a large queue is deep"},
    {kQueue, "data.region = _region", "data.region = \"us-east-2\"", "as it was"},
    {kQueue, "kind = \"ConfigMap\"", "kind = \"ConfigMaps\"", "a large queue is deep"},
    {kQueue, "if _xr.spec.deadLetters:", "if True:", "a large queue is deep", "kind = \"ConfigMap\""},
    {kQueue, "\"-dead\", \"100\"", "\"-dead\", \"10\"", "as it was"},
    {kQueue, "_depths[_xr", "_deeps[_xr", "a large queue is deep"},
    {kQueue, "metadata.name = name", "metadata.name = name + \"-q\"", "a large queue is deep"},
    {kSite, "externalName: {{ $xr.spec.host }}", "externalName: www.{{ $xr.spec.host }}",
     "moves to another host, created"},
    {kSite, "- port: {{ $xr.spec.port }}", "- port: 8080", "moves to another host, created"},
    {kSite, "url: https://", "url: http://", "moves to another host, ready"},
    {kSite, "if getComposedResource . \"service\"", "if true", "moves to another host, created", "url: https"},
    {kSite, "type: ExternalName", "type: Externalname", "moves to another host, moved"},
    {kSite, "fail \"an internal host cannot be published\"", "fail \"no\"", "an internal host is refused"},
    {kSite, "kind: Service", "kind: Servise", "moves to another host, created"},
    {kVolume, "fast: premium", "fast: standard", "a fast volume is premium"},
    {kVolume, "\"%vGi\"", "\"%vMi\"", "a fast volume is premium", "fromFieldPath: spec.gigabytes"},
    {kVolume, "[ReadWriteOnce]", "[ReadWriteMany]", "a fast volume is premium"},
    {kVolume, "slow: standard, fast: premium", "slow: standard", "a fast volume is premium", "- type: map"},
};

TEST_CASE("test: each way to break a composition fails the right test, at the right line") {
  for (const Break& broken : kBreaks) {
    const Tested repository;
    std::string place = repository.edit(broken.file, broken.from, broken.to);
    if (broken.blamed != nullptr) place = repository.edit(broken.file, broken.blamed, broken.blamed);
    const doc::Value result = repository.tested();
    std::vector<std::string> places;
    for (const doc::Value& finding : result["findings"].items()) {
      if (!has_substring(doc::to_json(finding), broken.test)) continue;
      places.push_back(place_of(finding));
      for (const doc::Value& related : finding["related"].items()) places.push_back(place_of(related));
    }
    INFO(std::string(broken.to), " at ", place, ": ", join(places, " "));
    CHECK(std::find(places.begin(), places.end(), place) != places.end());
    CHECK(std::any_of(places.begin(), places.end(), [](const std::string& one) { return one.starts_with("tests/"); }));
  }
}

TEST_CASE_FIXTURE(Tested, "test: validate runs the tests too, and a name chooses those of one composition") {
  CHECK(tested()["tests"]["passed"] == 9);
  CHECK(tested({"volumes"})["tests"]["passed"] == 3);
  CHECK(tested({"--run", "refused"})["tests"]["passed"] == 2);
  CHECK(run({"test", "--run", "nothing like it"}).status == 2);
  edit(kVolume, "fast: premium", "fast: standard");
  CHECK(not_passing(report()) == "tests:fail");
  CHECK(report({"validate", "apis/queue"})["ok"] == true);
}

TEST_CASE_FIXTURE(Tested, "test: one that expects nothing or is malformed is an error at its line") {
  for (const char* rest : {"set: {}",
                           "expect: {}",
                           "expect: {resources: []}",
                           "expect: {resources: [{}]}",
                           "expect: {resource: [{kind: A}]}",
                           "expcet: {count: 1}",
                           "expect: {count: {ConfigMap: one}}",
                           "expect: {refused: a, count: 1}",
                           "expect: {cel: 'resources.'}",
                           "expect: {kept: true}",
                           "steps: [{expect: {count: 1}}, {set: {spec.size: large}}]",
                           "set: {spec.sise: null}, expect: {count: 1}",
                           "composition: nowhere, expect: {count: 1}",
                           "observed: [{kind: Secret}], expect: {count: 1}",
                           "required: missing.yaml, expect: {count: 1}",
                           "expect: {golden: ../functions.yaml}",
                           "expect: {golden: ../../out.yaml}",
                           "set: {'': null}, expect: {count: 1}",
                           "expect: {absent: [{kind: Configmap}]}",
                           "expect: {count: {ConfgMap: 0}}",
                           "expect: {golden: kustomization.yaml}",
                           "expect: {golden: notes.yaml}"}) {
    write("tests/kustomization.yaml", "resources: []\n");
    write("tests/notes.yaml", "# Not empty.\n");
    const doc::Value finding = finding_of(rest);
    INFO(std::string(rest));
    CHECK(finding["rules"].at(0) == "test/invalid");
    CHECK(place_of(finding) == "tests/one.yaml:4");
  }
}

TEST_CASE_FIXTURE(Tested, "test: each expectation can fail") {
  for (const char* rest :
       {"expect: {count: 2}", "expect: {count: {Secret: 1}}", "expect: {absent: [{kind: ConfigMap}]}",
        "expect: {ready: false}", "expect: {status: {a: b}}", "expect: {cel: ['true', 'size(byKey) == 2']}",
        "expect: {cel: xr.spec.nothing == 1}", "expect: {refused: true}",
        "set: {spec.size: huge}, expect: {refused: colour}", "set: {spec.sise: large}, expect: {count: 1}",
        "expect: {golden: new.yaml}", "set: {spec.sizee: large}, expect: {refused: size}",
        "composition: volumes, expect: {refused: true}",
        "required: [{apiVersion: a/v1, kind: EnvironmentConfig}], expect: {refused: true}",
        "steps: [{set: {spec.deadLetters: true}}, {set: {spec.deadLetters: false}, expect: {kept: true}}]"}) {
    INFO(std::string(rest));
    CHECK(finding_of(rest)["rules"].at(0) == "test/failed");
  }
  edit(kQueue, "_depths[_xr", "_deeps[_xr");
  CHECK(finding_of("expect: {refused: true}")["rules"].at(0) == "test/failed");
}

TEST_CASE_FIXTURE(Tested, "test: a crash is no refusal, and a refused XR fails under its composition's name") {
  finding_of("set: {spec.size: huge}, expect: {count: 1}");
  CHECK(tested({"queues"})["ok"] == false);
  CHECK(tested({"volumes"})["ok"] == true);
  edit(kQueue, "_depths[_xr.spec.size]", "_xr.spec.size + 1");
  CHECK(finding_of("expect: {refused: true}")["rules"].at(0) == "test/failed");
}

TEST_CASE_FIXTURE(Tested, "test: `valid` needs a schema") {
  edit(kQueue, "apiVersion = \"v1\"", "apiVersion = \"acme.internal/v1\"");
  CHECK(finding_of("expect: {valid: true}")["rules"].at(0) == "test/unchecked");
}

TEST_CASE_FIXTURE(Tested, "test: an environment needs no EnvironmentConfig, and a secret is not shown") {
  fs::remove(path() / "examples/environment.yaml");
  CHECK(finding_of("environment: {region: a}, expect: {resources: [{data: {region: a}}]}").is_null());
  edit(kQueue, "data.depth = depth", "data.password = \"hunter2-hunter2\"");
  finding_of("environment: {region: a}, expect: {resources: [{data: {password: other-secret-text}}]}");
  const ProcessResult result = run({"test", "tests/one.yaml"});
  CHECK(result.status == 1);
  CHECK_FALSE(has_substring(result.out, "hunter2"));
  CHECK_FALSE(has_substring(result.out, "other-secret-text"));
}

TEST_CASE_FIXTURE(Tested, "test: goldens are rewritten on request, and coverage is written") {
  edit(kQueue, "\"-dead\", \"100\"", "\"-dead\", \"10\"");
  CHECK(tested()["ok"] == false);
  CHECK(tested({"--update"})["ok"] == true);
  CHECK(tested({"--lcov", "out.info"})["coverage"].size() == 3);
  CHECK_CONTAINS(read("out.info"), "SF:apis/volume/composition.yaml");
}

TEST_CASE_FIXTURE(Tested, "test: coverage names the lines of the branches that were missed") {
  const std::string place = edit(kQueue, "if _xr.spec.deadLetters:", "if _xr.spec.deadLetters:");
  const std::string line = place.substr(place.find(':') + 1);
  CHECK_CONTAINS(run({"test", "--coverage", "--run", "large queue"}).out, "Never true: line " + line + ".\n");
  CHECK_CONTAINS(run({"test", "--coverage", "--run", "as it was"}).out, "Never false: line " + line + ".\n");
  CHECK_FALSE(has_substring(run({"test", "--coverage", "tests/queue.yaml"}).out, "Never"));
}

TEST_CASE_FIXTURE(Tested, "test: under validate, what only tests render is checked against schemas, and told once") {
  const std::string start = "apiVersion: test.crosscheck/v1\nkind: Tests\ntests:\n";
  const std::string rest = "xr: ../examples/queue.yaml, expect: {count: 1}}\n";
  fs::remove_all(path() / "tests");
  write("tests/two.yaml", start + "- {name: one, set: {metadata.name: rare-1}, " + rest +
                              "- {name: two, set: {metadata.name: rare-2}, " + rest);
  REQUIRE(report()["ok"] == true);
  SUBCASE("no example shows it") {
    const std::string place = edit(kQueue, "data.depth = depth", R"(if name.startswith("rare"): immutable = name)");
    const doc::Value result = report();
    CHECK(places_of(result, "test/failed") == place);
    CHECK_CONTAINS(doc::to_json(result["findings"]), "2 tests: ");
    CHECK(tested()["ok"] == true);
    write("crosscheck.yaml", "version: 1\nwaivers: [{rule: schema/type, reason: Known.}]\n");
    CHECK(report()["ok"] == true);
  }
  SUBCASE("an example shows it too") {
    const std::string place = edit(kQueue, "data.depth = depth", "immutable = name");
    const doc::Value result = report();
    CHECK(result["findings"].size() == 1);
    CHECK(findings_with(result, "schema/type").size() == 1);
    CHECK(place_of(result["findings"].at(0)["related"].at(0)) == place);
  }
  SUBCASE("it has no schema") {
    edit(kQueue, "apiVersion = \"v1\"", R"(apiVersion = "acme.internal/v1" if name.startswith("rare") else "v1")");
    CHECK_FALSE(has_substring(not_passing(report()), "tests"));
  }
}

TEST_CASE_FIXTURE(Tested, "test: a misspelt name in what is to be absent is not passed in silence") {
  for (const char* absent : {"{kind: ConfigMpa}", "{metdata: {name: orders}}", "{knid: ConfigMap}"}) {
    INFO(std::string(absent));
    CHECK(finding_of(fmt::format("expect: {{absent: [{}]}}", absent))["rules"].at(0) == "test/invalid");
  }
  for (const char* expect : {"absent: [{kind: Servcie}]", "count: {Secert: 0}", "absent: [{metadata: {name: order}}]",
                             "absent: [{data: {depth: 1000}}]", "absent: [{data: {detph: '1000'}}]",
                             "resources: [{kind: ConfigMap, frozen: null}]", "resources: [{data: {regoin: null}}]"}) {
    INFO(std::string(expect));
    const doc::Value finding = finding_of(fmt::format("expect: {{{}}}", expect));
    CHECK(finding["rules"].at(0) == "test/doubtful-name");
    CHECK(finding["severity"] == "warning");
    CHECK(place_of(finding) == "tests/one.yaml:4");
  }
  for (const char* expect : {"absent: [{metadata: {name: odrers}}]", "absent: [{metadata: {nmae: orders}}]",
                             "absent: [{apiVersion: v1, kind: Service, spec: {clusterIp: None}}]",
                             "resources: [{kind: ConfigMap, imutable: null}]", "status: {condtions: null}"}) {
    INFO(std::string(expect));
    const doc::Value finding = finding_of(fmt::format("expect: {{{}}}", expect));
    CHECK(finding["rules"].at(0) == "test/doubtful-name");
    CHECK(finding["severity"] == "error");
  }
  for (const char* expect :
       {"absent: [{kind: Bucket}, {kind: Endpoint}, {kind: Rule}, {kind: Service, spec: {forProvider: {}}}]",
        "absent: [{metadata: {name: orders2}}, {metadata: {labels: {team: a}}}, {data: {depth: '100'}}]",
        "resources: [{kind: ConfigMap, immutable: null, data: {other: null}}]"}) {
    INFO(std::string(expect));
    CHECK(finding_of(fmt::format("expect: {{{}}}", expect)).is_null());
  }
  const std::string place = edit("tests/site.yaml", "ready: false", "absent: [{kind: Servcie}]");
  CHECK(places_of(tested({"tests/site.yaml"}), "test/invalid") == place);
}

TEST_CASE_FIXTURE(Tested, "test: a resource that is missing is not compared with another of its kind") {
  const doc::Value finding =
      finding_of("expect: {resources: [{kind: ConfigMap, metadata: {name: orders-dead}, data: {depth: '100'}}]}");
  CHECK(finding["message"] == "`one`: no ConfigMap named `orders-dead` is composed");
  CHECK_CONTAINS(finding["fix"].str(), "why tests/one.yaml ConfigMap/orders-dead --run one");
  CHECK(tested({"tests/one.yaml"})["findings"].size() == 1);
  CHECK_CONTAINS(finding_of("expect: {resources: [{metadata: {name: odrers}}]}")["fix"].str(), "mean `orders`?");
}

TEST_CASE_FIXTURE(Tested, "test: a misspelt field is blamed on whichever side has it") {
  SUBCASE("the test") {
    const std::string place = edit("tests/site.yaml", "externalName:", "externalname:");
    const doc::Value finding = tested()["findings"].at(0);
    CHECK(place_of(finding) == place);
    CHECK(finding["fix"] == "did you mean `externalName`?");
    CHECK(finding["related"].empty());
  }
  SUBCASE("the composition") {
    const std::string place = edit(kSite, "externalName:", "externalname:");
    const doc::Value finding = tested()["findings"].at(0);
    CHECK(place_of(finding["related"].at(0)) == place);
    CHECK_CONTAINS(finding["fix"].str(), "it has `externalname` instead");
  }
}

TEST_CASE_FIXTURE(Tested, "test: a step that cannot run leaves its tests unchecked") {
  edit("functions.yaml", "crossplane-contrib/function-auto-ready", "acme/function-approve");
  CHECK(statuses("tests/site.yaml") == "unchecked pass");
}

TEST_CASE_FIXTURE(Tested, "test: a CompositionTest compares lists whole") {
  write("tests/up.yaml", R"(apiVersion: meta.dev.upbound.io/v1alpha1
kind: CompositionTest
metadata: {name: volume}
spec:
  compositionPath: apis/volume/composition.yaml
  xrPath: examples/volume.yaml
  xrdPath: apis/volume/definition.yaml
  assertResources:
    - {apiVersion: v1, kind: PersistentVolumeClaim, spec: {storageClassName: standard, accessModes: [ReadWriteOnce]}}
)");
  CHECK(statuses("tests/up.yaml") == "pass");
  edit(kVolume, "[ReadWriteOnce]", "[ReadWriteOnce, ReadOnlyMany]");
  CHECK(statuses("tests/up.yaml") == "fail");
  edit("tests/up.yaml", "accessModes: [ReadWriteOnce]", "(length(accessModes)): 2");
  CHECK(statuses("tests/up.yaml") == "unchecked");
  edit("tests/up.yaml", "assertResources", "assertResource");
  CHECK(statuses("tests/up.yaml") == "fail");
}

TEST_CASE_FIXTURE(Tested, "test: an xprin suite chains its tests, and runs hooks only with consent") {
  write("tests/a_xprin.yaml", R"(common:
  inputs: {composition: ../apis/volume/composition.yaml, functions: ../functions.yaml, crds: [../apis/volume/definition.yaml]}
  patches: {xrd: ../apis/volume/definition.yaml}
tests:
- name: first
  id: first
  inputs: {xr: ../examples/volume.yaml}
  assertions:
    xprin:
    - {name: a, type: Count, value: 2}
    - {name: b, type: FieldValue, resource: Persistent*, field: spec.storageClassName, operator: is, value: standard}
- name: chained
  inputs:
    xr: {{ .Tests.first.Outputs.XR }}
  assertions:
    xprin: [{name: c, type: NotExists, resource: PersistentVolumeClaim}]
- name: hooked
  inputs: {xr: ../examples/volume.yaml}
  hooks:
    pre-test:
    - run: "sed -i 's/gigabytes: 10/gigabytes: 7/' {{ .Inputs.XR }} && touch ran"
    post-test:
    - run: grep -q 7Gi {{ .Outputs.Render }}
)");
  CHECK(statuses("tests/a_xprin.yaml") == "pass fail unchecked");
  CHECK_FALSE(fs::exists(path() / "tests/ran"));
  CHECK(statuses("tests/a_xprin.yaml", {"--allow-hooks"}) == "pass fail pass");
  CHECK(fs::exists(path() / "tests/ran"));
  CHECK_CONTAINS(read("examples/volume.yaml"), "gigabytes: 10");
}

TEST_CASE_FIXTURE(Tested,
                  "test: a Chainsaw assertion passes or fails on the render, and what needs a cluster is skipped") {
  const auto outcome = [&](const std::string& rest, const std::string& between = {}) {
    write("tests/live/chainsaw-test.yaml", fmt::format(R"yaml(apiVersion: chainsaw.kyverno.io/v1alpha1
kind: Test
metadata: {{name: live}}
spec:
  bindings: [{{name: name, value: shop}}]
  steps:
  - try:
    - apply: {{resource: {{apiVersion: example.org/v1, kind: Site, metadata: {{name: ($name)}}, spec: {{host: "(join('.', [$name, 'org']))"}}}}}}
    {}
    - assert: {{resource: {{apiVersion: v1, kind: Service, metadata: {{name: ($name)}}, spec: {{type: ExternalName}}}}}}
    - assert: {{resource: {{apiVersion: v1, kind: Service, metadata: {{name: ($name)}}, {}}}}}
)yaml",
                                                       between, rest));
    const ProcessResult result = run({"test", "tests/live", "--format", "json"});
    return doc::parse_json(result.out)["targets"].at(0)["status"].str();
  };
  CHECK(outcome("spec: {externalName: shop.org}") == "pass");
  CHECK(outcome("spec: {externalName: other.org}") == "fail");
  CHECK(outcome("spec: {externalName: shop.org}, status: {loadBalancer: {}}") == "skipped");
  CHECK(outcome("spec: {sessionAffinity: None}") == "skipped");
  CHECK(outcome("spec: {(length(ports)): 1}") == "skipped");
  CHECK(outcome("spec: {externalName: other.org}", "- script: {content: ./change-things.sh}") == "skipped");
  CHECK(outcome("spec: {externalName: other.org}",
                "- apply: {resource: {apiVersion: example.org/v1, kind: Site, metadata: {name: shop}, spec: {host: "
                "other.org}}, "
                "expect: [{check: {($error == null): true}}]}") == "pass");
  write("tests/live/empty.yaml", "");
  CHECK(outcome("spec: {externalName: shop.org}", "\n  - use: {template: empty.yaml}\n  - try:") == "skipped");
}

TEST_CASE_FIXTURE(Tested,
                  "test: a script that may change what a render reads keeps a Chainsaw assertion from failing") {
  write("tests/live/chainsaw-test.yaml", R"(apiVersion: chainsaw.kyverno.io/v1alpha1
kind: Test
metadata: {name: live}
spec:
  steps:
  - try:
    - script: {content: ./move-the-environment.sh}
    - apply: {file: ../../examples/queue.yaml}
    - assert: {resource: {apiVersion: v1, kind: ConfigMap, metadata: {name: orders}, data: {region: elsewhere}}}
)");
  CHECK(statuses("tests/live") == "skipped");
}

TEST_CASE_FIXTURE(Tested, "test: a file of a test that is not YAML is an error at its line, and never a skip") {
  const std::string claim = "apiVersion: v1\nkind: PersistentVolumeClaim\nspec:\n  storageClassName: standard\n";
  write("tests/kuttl/00-install.yaml",
        "apiVersion: kuttl.dev/v1beta1\nkind: TestStep\napply:\n  - ../../examples/volume.yaml\n");
  write("tests/kuttl/00-assert.yaml", claim);
  write("tests/live/claim.yaml", claim);
  write("tests/live/chainsaw-test.yaml",
        "apiVersion: chainsaw.kyverno.io/v1alpha1\nkind: Test\nmetadata: {name: live}\nspec:\n  steps:\n"
        "  - try: [{apply: {file: ../../examples/volume.yaml}}, {assert: {file: claim.yaml}}]\n");
  REQUIRE(tested()["ok"] == true);
  for (const std::string file : {"tests/kuttl/00-install.yaml", "tests/kuttl/00-assert.yaml", "tests/live/claim.yaml",
                                 "tests/live/chainsaw-test.yaml", "tests/queue.golden.yaml"}) {
    CAPTURE(file);
    const std::string sound = read(file);
    const std::string place = edit(file, "\n  ", "\n\t");
    CHECK(places_of(tested(), "test/invalid") == place);
    write(file, sound);
  }

  // The tools take a repeated key, and a script may fill in a template.
  for (const char* addition : {"spec: {}\n", "{{ .More }}\n"}) {
    write("tests/kuttl/00-assert.yaml", claim + addition);
    CHECK(statuses("tests/kuttl") == "skipped");
  }
  write("tests/live/chainsaw-test.yaml", replace_all(read("tests/live/chainsaw-test.yaml"), "\n", "\r"));
  CHECK(statuses("tests/live") == "pass");
}

TEST_CASE_FIXTURE(Tested, "a file that is not YAML is named where a render or a run goes without it") {
  write("crossplane.yaml", "apiVersion: meta.pkg.crossplane.io/v1\nkind: Configuration\nmetadata:\n  name: a\n");
  for (const std::string file : {kQueue, "functions.yaml", "examples/environment.yaml", "crossplane.yaml"}) {
    CAPTURE(file);
    const std::string sound = read(file);
    const std::string place = edit(file, "\n  ", "\n\t");
    CHECK_CONTAINS(run({"render", "examples/queue.yaml", "--offline"}).err, place);
    CHECK(places_of(report(), "discovery/invalid-file") == place);
    write(file, sound);
  }
}

TEST_CASE_FIXTURE(Tested, "test: kuttl's numbered steps update the XR") {
  write("tests/kuttl/00-install.yaml",
        "apiVersion: kuttl.dev/v1beta1\nkind: TestStep\ncommands: [{command: kubectl apply -f "
        "../../examples/volume.yaml}]\n");
  write("tests/kuttl/01-grow.yaml",
        "apiVersion: example.org/v1\nkind: Volume\nmetadata: {name: uploads, namespace: shop}\nspec: {speed: fast}\n");
  write("tests/kuttl/01-assert.yaml",
        "apiVersion: v1\nkind: PersistentVolumeClaim\nspec: {storageClassName: premium, resources: {requests: "
        "{storage: 10Gi}}}\n");
  CHECK(statuses("tests/kuttl") == "pass");
  CHECK(report()["ok"] == true);
  write("tests/kuttl/02-assert.yaml",
        "apiVersion: kuttl.dev/v1beta1\nkind: TestAssert\nassertAll: [{celExpr: 'false'}]\n");
  CHECK(statuses("tests/kuttl") == "skipped");
  edit(kVolume, "fast: premium", "fast: standard");
  CHECK(statuses("tests/kuttl") == "fail");
}

TEST_CASE_FIXTURE(Tested, "test: what explore finds is saved as a test that fails until it is mended") {
  const char* sound = "data.depth = depth";
  const char* faulty = "data.depth = depth if len(depth) < 5 else 7";
  SUBCASE("a fault of a schema") {}
  SUBCASE("a fault of readiness") {
    sound = R"("krm.kcl.dev/ready" = "True")";
    faulty = R"(if len(depth) < 5: "krm.kcl.dev/ready" = "True")";
  }
  fs::remove_all(path() / "tests");
  edit(kQueue, sound, faulty);
  CHECK(report({"explore", "queues", "--runs", "100", "--save-tests"})["ok"] == false);
  CHECK(tested()["ok"] == false);
  edit(kQueue, faulty, sound);
  CHECK(tested()["ok"] == true);
}

}  // namespace
}  // namespace crosscheck::test
