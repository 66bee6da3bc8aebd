#include "compose/bench.h"

namespace crosscheck::compose {
namespace {

using namespace test;

void add_environment_configs(Bench& bench) {
  for (const char* body : {"metadata: {name: b, labels: {team: web}}, data: {rank: 1, who: b, deep: {b: 1}}",
                           "metadata: {name: a, labels: {team: web}}, data: {rank: 2, who: a, deep: {a: 1}}"}) {
    bench.input.required_resources.push_back(
        yaml(std::string("{apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, ") + body + "}"));
  }
}

doc::Value environment_from(const std::string& spec, const std::string& tag = "v0.6.0") {
  Bench bench;
  bench.spec("team: web");
  add_environment_configs(bench);
  bench.step("environment-configs", "spec: {" + spec + "}", tag);
  const RenderResult result = bench.render();
  if (result.status == RenderStatus::kFailed) return result.failure;
  return result.context["apiextensions.crossplane.io/environment"];
}

std::string selecting(const std::string& settings) {
  return "environmentConfigs: [{type: Selector, selector: {matchLabels: [{key: team, valueFromFieldPath: "
         "spec.team}], " +
         settings + "}}]";
}

TEST_CASE("environment configs merge in order over the defaults") {
  CHECK(environment_from(
            "defaultData: {who: nobody, extra: 1}, environmentConfigs: [{ref: {name: a}}, {ref: {name: b}}]") ==
        yaml("{apiVersion: internal.crossplane.io/v1alpha1, kind: Environment, rank: 1, who: b, extra: 1, deep: {a: 1, "
             "b: 1}}"));
  CHECK(environment_from("defaultData: {a: 1}").is_null());
}

TEST_CASE("environment configs by label") {
  CHECK(environment_from(selecting("mode: Multiple"))["who"] == "b");
  CHECK(environment_from(selecting("mode: Multiple, sortByFieldPath: data.rank"))["who"] == "a");
  CHECK(environment_from(selecting("mode: Multiple, maxMatch: 1"))["who"] == "a");
  CHECK_CONTAINS(environment_from(selecting("mode: Multiple, minMatch: 3")).str(), "at least 3");
  CHECK_CONTAINS(environment_from(selecting("mode: Single")).str(), "exactly one");
}

TEST_CASE("a missing environment config is fatal unless optional") {
  CHECK_CONTAINS(environment_from("environmentConfigs: [{ref: {name: z}}]").str(),
                 R"(Required environment config "z" not found)");
  CHECK(environment_from("policy: {resolution: Optional}, environmentConfigs: [{ref: {name: z}}]")["kind"] ==
        "Environment");
}

TEST_CASE("a cluster converts an EnvironmentConfig to the version asked for, and the CLI does not") {
  Bench bench;
  bench.input.required_resources = {yaml(
      "{apiVersion: apiextensions.crossplane.io/v1alpha1, kind: EnvironmentConfig, metadata: {name: a}, data: {}}")};
  bench.step("environment-configs", "spec: {environmentConfigs: [{ref: {name: a}}]}", "v0.6.0");
  CHECK(bench.render().status == RenderStatus::kRendered);
  bench.input.imitate_cli = true;
  CHECK(bench.render().status == RenderStatus::kFailed);
}

TEST_CASE("extra resources go to the context") {
  Bench bench;
  add_environment_configs(bench);
  bench.step("extra-resources", R"(spec:
    context: {key: found}
    extraResources:
    - {apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, into: one, ref: {name: b}}
    - apiVersion: apiextensions.crossplane.io/v1beta1
      kind: EnvironmentConfig
      into: all
      type: Selector
      selector: {matchLabels: [{key: team, type: Value, value: web}]})");
  const doc::Value found = bench.rendered().context["found"];
  CHECK(found["one"].at(0)["data"]["who"] == "b");
  CHECK(found["all"].size() == 2);
  bench.input.required_resources.clear();
  CHECK_CONTAINS(bench.render().failure, R"(Required extra resource "one" not found)");
}

TEST_CASE("auto-ready goes by each kind's rule, then by the Ready condition") {
  Bench bench;
  bench.step("patch-and-transform",
             "resources: [{name: a, base: {kind: X}, readinessChecks: [{type: NonEmpty, fieldPath: absent}]}]");
  bench.step("auto-ready");
  const auto is_ready = [&](const std::string& object) {
    bench.input.observed_resources.clear();
    bench.observe("a", "{" + object + "}");
    return bench.rendered().resources.at(0).ready == Ready::kTrue;
  };
  const std::string deployment =
      "apiVersion: apps/v1, kind: Deployment, status: {conditions: [{type: Available, status: 'True'}], ";
  CHECK(is_ready(deployment + "updatedReplicas: 1, availableReplicas: 1}"));
  CHECK_FALSE(is_ready(deployment + "updatedReplicas: 1, availableReplicas: 1}, spec: {replicas: 2}"));
  CHECK_FALSE(is_ready(deployment + "}, spec: {replicas: 0}"));
  CHECK(is_ready("apiVersion: v1, kind: Service"));
  CHECK_FALSE(is_ready("apiVersion: v1, kind: Service, spec: {type: LoadBalancer}"));
  CHECK(is_ready("apiVersion: batch/v1, kind: CronJob, spec: {suspend: true}"));
  CHECK_FALSE(
      is_ready("apiVersion: batch/v1, kind: Job, status: {conditions: [{type: Failed, status: 'True'}, {type: "
               "Complete, status: 'True'}]}"));
  CHECK(
      is_ready("apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, status: {conditions: [{type: ScalingActive, "
               "status: 'True'}]}"));
  CHECK_FALSE(is_ready("apiVersion: policy/v1, kind: PodDisruptionBudget"));
  CHECK(is_ready("apiVersion: example.org/v1, kind: Any, status: {conditions: [{type: Ready, status: 'True'}]}"));
}

}  // namespace
}  // namespace crosscheck::compose
