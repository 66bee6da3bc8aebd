#include "support/check.h"
#include "support/program.h"

namespace crosscheck::test {
namespace {

constexpr std::string_view kHostPidPod =
    "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  hostPID: true\n  containers: []\n";

ProcessResult lint_text(std::string_view text, std::vector<std::string> flags = {}, std::string_view config = {}) {
  const TemporaryFolder folder;
  if (!config.empty()) folder.write("crosscheck.yaml", config);
  flags.insert(flags.begin(), {"lint", "-"});
  return run_crosscheck(flags, folder.path(), std::string(text));
}

TEST_CASE("lint reports one finding for the rules that share a fault") {
  const ProcessResult result =
      lint_text(kHostPidPod, {"--only", "polaris/hostPIDSet,kube-linter/host-pid", "--format", "json"});
  CHECK(result.status == 1);
  const doc::Value findings = doc::parse_json(result.out)["findings"];
  REQUIRE(findings.size() == 1);
  CHECK(findings.at(0)["rules"] == yaml("[polaris/hostPIDSet, kube-linter/host-pid]"));
  CHECK(findings.at(0)["line"] == 5);
}

TEST_CASE("lint passes what is clean or waived") {
  CHECK(lint_text("apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n").status == 0);
  const ProcessResult waived = lint_text(kHostPidPod, {"--only", "polaris/hostPIDSet"},
                                         "version: 1\nwaivers: [{rule: polaris/hostPIDSet, reason: a profiler}]\n");
  CHECK(waived.status == 0);
  CHECK_CONTAINS(waived.out, "a profiler");
}

TEST_CASE("lint goes on after a broken document, and fails") {
  const ProcessResult result = lint_text("a: [\n---\n" + std::string(kHostPidPod));
  CHECK(result.status == 1);
  CHECK_CONTAINS(result.out, "policy/unreadable");
  CHECK_CONTAINS(result.out, "hostPIDSet");
}

TEST_CASE("lint fails a misspelt or wrongly typed field, once") {
  const ProcessResult misspelt = lint_text("apiVersion: v1\nkind: Secret\nmetadata: {name: web}\ndatta: {}\n");
  CHECK(misspelt.status == 1);
  CHECK_CONTAINS(misspelt.out, "schema/unknown-field");
  const ProcessResult quoted =
      lint_text("apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  replicas: \"3\"\n");
  CHECK_CONTAINS(quoted.out, "policy/invalid-field");
  CHECK(!has_substring(quoted.out, "schema/type"));
}

TEST_CASE("lint cannot do its job without objects or with an unknown rule") {
  CHECK(lint_text("").status == 2);
  CHECK(lint_text("replicas: 1\n").status == 2);
  CHECK(lint_text(kHostPidPod, {"--only", "polaris/nothing"}).status == 2);
}

TEST_CASE("lint never prints a credential") {
  const std::string key = "AKIA" + std::string(16, 'Q');
  const std::string pod =
      "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  containers:\n    - name: web\n"
      "      env:\n        - {name: ID, value: " +
      key +
      "}\n        - {name: PASSWORD, value: hunter2}\n"
      "        - {name: PASSWORD, value: hunter2}\n";
  for (const std::string format : {"text", "json", "sarif", "markdown"}) {
    const ProcessResult result = lint_text(pod, {"--format", format, "--verbose"});
    CHECK_CONTAINS(result.out, "an AWS access key");
    CHECK(!has_substring(result.out, key));
    CHECK(!has_substring(result.out, "hunter2"));
  }
}

TEST_CASE("kube-linter's ignorePaths hides files from its rules alone") {
  const TemporaryFolder folder;
  folder.write(".kube-linter.yaml", "checks: {ignorePaths: ['vendor/**']}\n");
  folder.write("vendor/agent/pod.yaml", kHostPidPod);
  const ProcessResult result = run_crosscheck({"lint", "."}, folder.path());
  CHECK_CONTAINS(result.out, "polaris/hostPIDSet");
  CHECK_CONTAINS(result.out, ".kube-linter.yaml");
  CHECK(!has_substring(result.out, "kube-linter/host-pid"));
}

TEST_CASE("explain shows a rule's page, and suggests a name") {
  const ProcessResult page = run_crosscheck({"explain", "hostPIDSet"});
  CHECK(page.status == 0);
  CHECK_CONTAINS(page.out, "Bad, in a pod spec:\n    hostPID: true");
  CHECK_CONTAINS(page.out, "kube-linter/host-pid");
  CHECK_CONTAINS(run_crosscheck({"explain", "policy/invalid-field"}).out, "quantity");
  const ProcessResult unknown = run_crosscheck({"explain", "kube-linter/host-pids"});
  CHECK(unknown.status == 2);
  CHECK_CONTAINS(unknown.err, "kube-linter/host-pid`");
}

TEST_CASE("docs/rules.md is what explain generates") {
  const bool is_current =
      run_crosscheck({"explain", "--format", "markdown"}).out == read_file(source_directory() / "docs/rules.md");
  CHECK_MESSAGE(is_current, "run: crosscheck explain --format markdown > docs/rules.md");
}

}  // namespace
}  // namespace crosscheck::test
