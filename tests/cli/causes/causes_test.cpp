// Whether a failure leads to its cause: `why` on a test, the line that is blamed, and what is said only once.

#include <fmt/core.h>

#include "cli/tested.h"
#include "doc/json.h"
#include "support/check.h"

namespace crosscheck::test {
namespace {

class Puzzled : public Tested {
 public:
  ProcessResult why(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"why", "--offline"});
    return run(arguments);
  }

  /// Gives a shell the first command that `test` suggests.
  ProcessResult follow_advice() const {
    constexpr std::string_view kStart = "run: crosscheck ";
    const doc::Value result = tested();
    std::string fix;
    for (const doc::Value& finding : result["findings"].items()) {
      if (!has_substring(fix, kStart)) fix = finding["fix"].str();
    }
    REQUIRE_MESSAGE(has_substring(fix, kStart), fix);
    const std::string command = "\"$0\" " + fix.substr(fix.find(kStart) + kStart.size()) + " --offline";
    return run_process({.arguments = {"sh", "-c", command, program_path()}, .directory = path()});
  }

  void commit() const {
    const char* command = "git init -q && git add -A && git -c user.name=t -c user.email=t@example.org commit -qm base";
    REQUIRE(run_process({.arguments = {"sh", "-c", command}, .directory = path()}).status == 0);
  }
};

TEST_CASE_FIXTURE(Puzzled, "causes: a failed test says the command that explains it") {
  SUBCASE("a value that depends on `set`, under a name that a shell would read") {
    edit("tests/queue.yaml", "name: a large queue is deep", "name: -it's $(large)");
    const std::string place = edit(kQueue, "large = \"100000\"", "large = \"7\"");
    const ProcessResult answer = follow_advice();
    CHECK(answer.status == 0);
    CHECK_CONTAINS(answer.out, "data.depth is \"7\"");
    CHECK_CONTAINS(answer.out, place);
    CHECK_CONTAINS(answer.out, "tests/queue.yaml:6: `spec.size` of the XR: \"large\"");
  }
  SUBCASE("the step that fails, and not the last") {
    edit(kSite, "url: https://", "url: http://");
    CHECK_CONTAINS(follow_advice().out, "status.url is \"http://shop.example.org\"");
  }
  SUBCASE("what the test observes") {
    edit("tests/volume.yaml", "status: {phase: Pending}}", "status: {phase: Lost}}");
    const std::string answer = follow_advice().out;
    CHECK_CONTAINS(answer, "status.phase is \"Lost\"");
    CHECK_CONTAINS(answer, "tests/volume.yaml:");
  }
  SUBCASE("a resource that should be absent") {
    const std::string place = edit(kQueue, "if _xr.spec.deadLetters:", "if not _xr.spec.deadLetters:");
    CHECK_CONTAINS(follow_advice().out, place);
  }
}

TEST_CASE_FIXTURE(Puzzled, "causes: a repository's text is no flag of the suggested command") {
  write("tests/queue.yaml", replace_all(read("tests/queue.yaml"), "kind: ConfigMap", "kind: --config=x"));
  write(kQueue, replace_all(read(kQueue), "\"ConfigMap\"", "\"--config=x\""));
  edit(kQueue, "large = \"100000\"", "large = \"7\"");
  const std::string findings = doc::to_json(tested({"--run", "a large queue"})["findings"]);
  CHECK_CONTAINS(findings, "data.depth");
  CHECK_FALSE(has_substring(findings, "crosscheck why"));
}

TEST_CASE_FIXTURE(Puzzled, "causes: why plays the test that --run names, and refuses what is unclear") {
  CHECK_CONTAINS(why({"queues", "ConfigMap/orders", "data.region", "--run", "every queue"}).out, "is \"us-east-2\"");
  CHECK_CONTAINS(why({"tests/queue.yaml", "ConfigMap"}).err, "more than one test fits");
  CHECK_CONTAINS(why({"tests/queue.yaml", "ConfigMap", "--run", "nope"}).err, "a large queue is deep");
  CHECK(why({"tests/queue.yaml", "ConfigMap", "--run", "large", "--set", "spec.size=small"}).status == 2);
  const ProcessResult refused = why({"tests/queue.yaml", "ConfigMap", "--run", "unknown size"});
  CHECK(refused.status == 1);
  CHECK_CONTAINS(refused.err, "`spec.size`");
}

TEST_CASE_FIXTURE(Puzzled, "causes: why --set changes the XR as a test does") {
  const auto with = [&](const std::string& assignment) {
    return why({"examples/queue.yaml", "ConfigMap", "data.depth", "--set", assignment});
  };
  CHECK_CONTAINS(with("spec.size=large").out, "data.depth is \"100000\"");
  CHECK_CONTAINS(with("spec.deadLetters=true").out, "ConfigMap/orders-dead");
  CHECK(with("metadata.labels[a=b/c]=d").status == 0);
  CHECK_CONTAINS(with("spec.szie=large").err, "did you mean `size`?");
  for (const char* bad : {"spec.size", "=large", "spec.size={", "spec[=a", "spec.nothing=null", "kind.a=b"}) {
    INFO(std::string(bad));
    CHECK(with(bad).status == 2);
  }
}

TEST_CASE_FIXTURE(Puzzled, "causes: why and render tell of a misspelt field, and go on as before") {
  const std::vector<std::vector<std::string>> commands = {
      {"why", "examples/site.yaml", "Service", "spec.ports"},
      {"render", "examples/site.yaml"},
      {"render", "examples/site.yaml", kSite, "functions.yaml", "--xrd", "apis/site/definition.yaml"}};
  const std::string example = read("examples/site.yaml");
  for (std::vector<std::string> command : commands) {
    command.emplace_back("--offline");
    write("examples/site.yaml", example);
    const ProcessResult sound = run(command);
    CHECK(sound.err.empty());
    const std::string place = edit("examples/site.yaml", "example.org\n", "example.org\n  prot: 8080");
    const ProcessResult slipped = run(command);
    CHECK(slipped.status == 0);
    CHECK(slipped.out == sound.out);
    CHECK_CONTAINS(slipped.err, place);
    CHECK_CONTAINS(slipped.err, "did you mean `port`?");
  }
}

TEST_CASE_FIXTURE(Puzzled, "causes: a refusal that `set` brings about is at the test's line") {
  const auto blamed = [&] { return places_of(tested({"tests/site.yaml", "--run", "internal"}), "test/failed"); };
  edit("tests/site.yaml", "refused: cannot be published", "ready: true");
  const std::string place = edit("tests/site.yaml", "spec.host: shop.internal", "spec.host: null");
  CHECK(blamed() == place);
  edit("apis/site/definition.yaml", "required: [host]", "x-kubernetes-validations: [{rule: self.port > 50}]");
  edit("tests/site.yaml", "spec.host: null", "spec.port: 1");
  CHECK(blamed() == place);
  edit("apis/site/definition.yaml", "self.port > 50", "self.port > 500");
  CHECK(blamed().starts_with("examples/site.yaml:"));
}

TEST_CASE_FIXTURE(Puzzled, "causes: --fix corrects a path under `set`") {
  const std::string sound = replace_all(read("tests/queue.yaml"), "{spec.size: large}", "{\"spec.size\": large}");
  write("tests/queue.yaml", sound);
  edit("tests/queue.yaml", "\"spec.size\"", "\"spec.szie\"");
  edit("tests/queue.yaml", "spec.size: huge", "sepc.size: huge");
  edit("tests/queue.yaml", "spec.deadLetters", "spec.deadletters");
  CHECK(report({"validate", "--fix"})["fixed"].size() == 3);
  CHECK(read("tests/queue.yaml") == sound);
  CHECK(finding_of("set: {spec.szie: null}, expect: {count: 1}")["repairs"].at(0)["title"] ==
        "Change `szie` to `size`");
}

TEST_CASE_FIXTURE(Puzzled, "causes: one fault is one finding, however many tests it fails") {
  SUBCASE("a template that does not parse") {
    edit(kSite, "{{ $xr.spec.port }}", "{{ $xr.spec.port | qoute }}");
    edit("tests/site.yaml", "refused: cannot be published", "refused: true");
  }
  SUBCASE("a template that fails for every XR") { edit(kSite, "{{- $xr := ", "{{ index 1 1 }}{{- $xr := "); }
  CHECK(statuses("tests/site.yaml") == "fail fail");
  const doc::Value alone = tested()["findings"];
  REQUIRE(alone.size() == 1);
  CHECK(alone.at(0)["message"].str().starts_with("2 tests: "));
  const doc::Value whole = report();
  REQUIRE(whole["findings"].size() == 1);
  CHECK(findings_with(whole, "render/fatal").size() == 1);
  CHECK_CONTAINS(not_passing(whole), "tests:fail");
  for (const doc::Value& findings : {alone, whole["findings"]}) {
    CHECK_CONTAINS(doc::to_json(findings), "the test `a site moves to another host, created`");
    CHECK_CONTAINS(doc::to_json(findings), "the test `an internal host is refused`");
  }
  write("crosscheck.yaml", "version: 1\nwaivers: [{rule: render/fatal, reason: Known.}]\n");
  CHECK(findings_with(report(), "test/failed").size() == 1);
}

TEST_CASE_FIXTURE(Puzzled, "causes: invalid YAML from a template is shown as written, without its secrets") {
  edit(kSite, "type: ExternalName", R"(password: {{ print "hunter" "two\nrest" "ofit: 1" | indent 0 }}
            more:
              key: {{ print "Zq81xK" "vT04pLw9" }} {{ print "summer" "-dragon" | upper }})");
  edit(kSite, "externalName: {{ $xr.spec.host }}", "externalName: {{ print \"to: \" $xr.spec.host }}");
  const std::string text = run({"validate", "--offline"}).out;
  CHECK_CONTAINS(text, "| >   externalName: REDACTED: REDACTED\n");
  CHECK_CONTAINS(text, "|     ports:\n");
  CHECK_CONTAINS(text, "password: REDACTED");
  for (const char* secret : {"huntertwo", "restofit", "Zq81xKvT04pLw9", "SUMMER"})
    CHECK_FALSE(has_substring(text, secret));
}

TEST_CASE_FIXTURE(Puzzled, "causes: a renamed key is at the line that names it, in each language") {
  commit();
  std::string place;
  SUBCASE("a template") { place = edit(kSite, "Annotation \"service\"", "Annotation \"front\""); }
  SUBCASE("patches") { place = edit(kVolume, "- name: claim", "- name: disk"); }
  CHECK(places_of(report({"diff", "--base", "HEAD"}), "diff/renamed-key") == place);
}

TEST_CASE_FIXTURE(Puzzled, "causes: a label that is no string is an error if it takes others with it") {
  edit(kSite, "  annotations:", "  labels: {public: true}\n              annotations:");
  CHECK(findings_with(report(), "render/dropped-metadata").at(0)["severity"] == "warning");
  edit(kSite, "public: true", "public: true, team: web");
  CHECK(findings_with(report(), "render/dropped-metadata").at(0)["severity"] == "error");
  CHECK(run({"render", "examples/site.yaml", kSite, "functions.yaml", "--offline"}).status == 0);
}

TEST_CASE_FIXTURE(Puzzled, "causes: a secret that becomes a key is not shown") {
  const std::string secret = "correcthorse";
  edit("apis/queue/definition.yaml", "  deadLetters:", "  password: {type: string}\n                deadLetters:");
  edit("examples/queue.yaml", "spec:\n", "spec:\n  password: " + secret + "\n");
  commit();
  edit(kQueue, "data.depth = depth",
       "data.depth = depth\n                data: {\"a-${_xr.spec.password}\" = 1, \"b-${_xr.spec.password}\" = 2}");
  const auto hides_it = [&](const ProcessResult& result) {
    CHECK_CONTAINS(result.out, "REDACTED");
    CHECK_MESSAGE(!has_substring(result.out + result.err, secret), result.out);
  };
  for (const char* format : {"text", "json"}) {
    hides_it(run({"diff", "--base", "HEAD", "--offline", "--format", format}));
    hides_it(run({"validate", "--offline", "--format", format}));
    hides_it(why({"examples/queue.yaml", "ConfigMap", "data", "--format", format}));
  }
  run({"test", "--update", "--offline"});
  const std::string golden = read("tests/queue.golden.yaml");
  CHECK_FALSE(has_substring(golden, secret));
  CHECK(yaml(golden)["resources"]["orders"]["data"].size() == 4);
  CHECK(tested({"--run", "as it was"})["ok"] == true);
}

TEST_CASE_FIXTURE(Puzzled, "causes: nor is a key that comes from a required Secret") {
  write("examples/required-resources.yaml",
        "apiVersion: v1\nkind: Secret\nmetadata: {name: s, namespace: shop}\nstringData: {a: correcthorse}\n");
  edit("functions.yaml", "function-kcl:v0.12.1", "function-kcl:v0.12.3");
  edit(kQueue, "{name: function-kcl}",
       "{name: function-kcl}\n      requirements:\n        requiredResources:\n"
       "          - {requirementName: s, apiVersion: v1, kind: Secret, name: s, namespace: shop}");
  commit();
  edit(kQueue, "data.depth = depth",
       "data.depth = depth\n                    data: "
       "{\"of-${option('params').requiredResources.s[0].Resource.stringData.a}\" = \"1\"}");
  CHECK_CONTAINS(run({"render", "examples/queue.yaml", "--offline"}).out, "of-correcthorse");
  const std::string changes = run({"diff", "--base", "HEAD", "--offline"}).out;
  CHECK_CONTAINS(changes, "data.REDACTED");
  CHECK_FALSE(has_substring(changes, "correcthorse"));
}

}  // namespace
}  // namespace crosscheck::test
