#include "support/check.h"
#include "support/program.h"

namespace crosscheck::test {
namespace {

constexpr const char* kRenderedApp = R"(---
apiVersion: example.org/v1
kind: App
metadata: {name: web}
status: {conditions: [{type: Ready, status: "False", message: "Unready resources: pods"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations: {crossplane.io/composition-resource-name: pods}
  ownerReferences: [{kind: App, name: web, controller: true}]
---
apiVersion: v1
kind: Service
metadata:
  name: web
  annotations: {crossplane.io/composition-resource-name: front}
  ownerReferences: [{kind: App, name: web, controller: true}]
---
apiVersion: render.crossplane.io/v1beta1
kind: Result
)";

}  // namespace

TEST_CASE("inspect: counts and readiness from a pipe") {
  const ProcessResult result = run_crosscheck({"inspect", "-", "--format", "json"}, {}, kRenderedApp);
  CHECK(result.status == 0);
  const doc::Value report = doc::parse_json(result.out);
  CHECK(report["kinds"] == yaml("{App: 1, Deployment: 1, Service: 1}"));
  CHECK(report["readiness"].at(1)["ready"] == "False");
  CHECK(report["readiness"].at(2)["ready"] == "True");
}

TEST_CASE("inspect: selects by kind in any case, and by name or key") {
  CHECK(yaml(run_crosscheck({"inspect", "--kind", "service"}, {}, kRenderedApp).out)["kind"] == "Service");
  CHECK(yaml(run_crosscheck({"inspect", "--name", "po*"}, {}, kRenderedApp).out)["kind"] == "Deployment");
  CHECK(run_crosscheck({"inspect", "--kind", "Secret"}, {}, kRenderedApp).status == 1);
}

TEST_CASE("inspect: duplicates in the output of kcl run show both lines") {
  const std::string items =
      "items:\n- {apiVersion: v1, kind: Service, metadata: {name: a}}\n- {apiVersion: v1, kind: Service, metadata: "
      "{name: a}}\n";
  const ProcessResult result = run_crosscheck({"inspect", "--duplicates"}, {}, items);
  CHECK(result.status == 1);
  CHECK_CONTAINS(result.out, "--> <stdin>:3:3");
  CHECK_CONTAINS(result.out, "<stdin>:2:3: the first one");
}

TEST_CASE("inspect: empty or broken input is exit 2") {
  CHECK(run_crosscheck({"inspect"}, {}, "").status == 2);
  CHECK_CONTAINS(run_crosscheck({"inspect"}, {}, "kind: A\nkind: B\n").err, "<stdin>:2:1");
}

TEST_CASE("a misspelt command or flag gets a suggestion and exit 2") {
  const ProcessResult command = run_crosscheck({"valdiate"});
  CHECK(command.status == 2);
  CHECK_CONTAINS(command.err, "did you mean `validate`?");
  CHECK_CONTAINS(run_crosscheck({"validate", "--ofline"}).err, "did you mean `--offline`?");
  CHECK(run_crosscheck({"kcl", "--help"}).status == 0);
}

}  // namespace crosscheck::test
