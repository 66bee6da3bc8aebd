#include <fmt/core.h>

#include "policy/rules/cron.h"
#include "policy/support.h"

namespace crosscheck::policy::testing {
namespace {

constexpr std::string_view kRbacV1 = "rbac.authorization.k8s.io/v1";

/// Checks that upstream objects and we do not.
#define CHECK_FALSE_ALARM(rule, yaml)  \
  do {                                 \
    CHECK(!fails(rule, yaml));         \
    CHECK(fails_upstream(rule, yaml)); \
  } while (false)

/// Checks that we object and upstream does not.
#define CHECK_MISSED_UPSTREAM(rule, yaml) \
  do {                                    \
    CHECK(fails(rule, yaml));             \
    CHECK(!fails_upstream(rule, yaml));   \
  } while (false)

std::string budget(std::string_view spec) {
  return document("policy/v1", "PodDisruptionBudget", "web", fmt::format("spec: {{{}}}", spec));
}

std::string network_policy(std::string_view spec) {
  return document("networking.k8s.io/v1", "NetworkPolicy", "web", fmt::format("spec: {{{}}}", spec));
}

std::string binding(std::string_view kind, std::string_view role_kind, std::string_view role) {
  return document(kRbacV1, kind, "b",
                  fmt::format("roleRef: {{apiGroup: rbac.authorization.k8s.io, kind: {}, name: {}}}", role_kind, role));
}

std::string pod_template_in(std::string_view api_version, std::string_view kind, std::string_view container = {}) {
  return document(api_version, kind, "web",
                  fmt::format("spec: {{template: {{metadata: {{labels: {{app: web}}}}, "
                              "spec: {{containers: [{{name: web, {}}}]}}}}}}",
                              container));
}

TEST_CASE("kinds are told apart by their API group") {
  CHECK_FALSE_ALARM("polaris/rolePodExecAttach", document("iam.aws.upbound.io/v1beta1", "Role", "r"));
  CHECK_FALSE_ALARM("polaris/tlsSettingsMissing", document("config.openshift.io/v1", "Ingress", "cluster"));
  CHECK_FALSE_ALARM("datree/ARGO_APP_PROJECT_INCORRECT_NAMESPACE_VALUE",
                    document("example.com/v1", "Application", "a"));
  CHECK_FALSE_ALARM("kube-linter/no-extensions-v1beta",
                    document("apiextensions.crossplane.io/v1beta1", "EnvironmentConfig", "e"));
  CHECK(fails("kube-linter/no-extensions-v1beta", document("extensions/v1beta1", "Ingress", "i")));
}

TEST_CASE("a budget covers pods that have all of its labels") {
  constexpr std::string_view kRule = "polaris/missingPodDisruptionBudget";
  const std::string pods = deployment("", "", "{app: b, team: x}");
  CHECK_MISSED_UPSTREAM(kRule, pods + budget("selector: {matchLabels: {app: a, team: x}}"));
  CHECK(!fails(kRule, pods + budget("selector: {matchLabels: {app: b, team: x}}")));
  CHECK_FALSE_ALARM(kRule, pods + budget("selector: {matchExpressions: [{key: app, operator: In, values: [a, b]}]}"));
  CHECK_FALSE_ALARM(kRule, pods + budget("selector: {}"));
  CHECK_FALSE_ALARM(kRule, deployment("", "", "{v: '1'}") + budget("selector: {matchLabels: {v: '1'}}"));
  CHECK(fails(kRule,
              pods + document("policy/v1", "PodDisruptionBudget", "web, namespace: other", "spec: {selector: {}}")));
}

TEST_CASE("a budget with no selector is an ordinary finding") {
  for (const bool quirks : {false, true}) {
    const Audited audited(deployment() + budget("minAvailable: 1"), {.upstream_quirks = quirks});
    CHECK(audited.fails("kube-linter/pdb-min-available"));
    CHECK(audited.fails("polaris/missingPodDisruptionBudget"));
  }
}

TEST_CASE("a budget is compared with the replicas of the pods that it selects") {
  constexpr std::string_view kRule = "kube-linter/pdb-min-available";
  const std::string one = budget("minAvailable: 1, selector: {matchLabels: {app: web}}");
  const std::string autoscaler = document("autoscaling/v2", "HorizontalPodAutoscaler", "web",
                                          "spec: {minReplicas: 2, scaleTargetRef: {kind: Deployment, name: web}}");
  CHECK(fails(kRule, deployment() + one));
  CHECK(!fails(kRule, deployment() + one + autoscaler));
  CHECK(fails(kRule, deployment() + autoscaler + budget("minAvailable: 51%, selector: {}")));
  CHECK_FALSE_ALARM(kRule, replace_all(deployment(), "Deployment", "DaemonSet") + one);
}

TEST_CASE("network policies select as in Kubernetes") {
  constexpr std::string_view kRule = "polaris/missingNetworkPolicy";
  const std::string pods = deployment("", "", "{app: a, team: x}");
  CHECK_FALSE_ALARM(
      kRule, pods + network_policy("podSelector: {matchLabels: {app: a, team: x}}, ingress: [{}], egress: [{}]"));
  CHECK_FALSE_ALARM(kRule, pods + network_policy("podSelector: {matchLabels: {app: a}}, policyTypes: [Egress]"));
  CHECK_FALSE_ALARM(kRule, pods + network_policy("podSelector: {}, policyTypes: [Ingress, Egress]"));
  CHECK_FALSE_ALARM(kRule, pods + network_policy("podSelector: {}") +
                               network_policy("podSelector: {}, policyTypes: [Egress], egress: [{}]"));
  CHECK_MISSED_UPSTREAM(
      kRule, pods + network_policy("podSelector: {matchLabels: {app: b, team: x}}, ingress: [{}], egress: [{}]"));
  CHECK(fails(kRule, pods + network_policy("podSelector: {}, ingress: [{}]")));
}

TEST_CASE("the pods of a custom resource are seen") {
  const std::string rollout = pod_template_in("argoproj.io/v1alpha1", "Rollout", "securityContext: {privileged: true}");
  CHECK_FALSE_ALARM("kube-linter/dangling-service",
                    rollout + document("v1", "Service", "web", "spec: {selector: {app: web}}"));
  CHECK_MISSED_UPSTREAM("kube-linter/privileged-container", rollout);
  CHECK(fails_upstream("polaris/runAsPrivileged", rollout));
}

TEST_CASE("a template that is text does not stop the audit") {
  for (const bool quirks : {false, true}) {
    const Audited audited(
        document("example.com/v1", "Page", "p", "spec: {template: text}") + deployment("", "hostPID: true"),
        {.upstream_quirks = quirks});
    CHECK(audited.fails("polaris/hostPIDSet"));
    CHECK(!audited.fails("policy/invalid-field"));
  }
}

TEST_CASE("upstream's oddities on a workload with no containers") {
  CHECK_MISSED_UPSTREAM("polaris/deploymentMissingReplicas",
                        document("apps/v1", "Deployment", "d", "spec: {replicas: 1}"));
  CHECK_FALSE_ALARM("polaris/procMount", document("v1", "Pod", "p", "spec: {}"));
}

TEST_CASE("Jobs need no probes") {
  const std::string job = pod_template_in("batch/v1", "Job");
  CHECK_FALSE_ALARM("datree/CONTAINERS_MISSING_LIVENESSPROBE_KEY", job);
  CHECK_FALSE_ALARM("kube-linter/no-readiness-probe", job);
  CHECK(!fails_upstream("polaris/livenessProbeMissing", job));
}

TEST_CASE("an object with only generateName is checked") {
  CHECK_MISSED_UPSTREAM(
      "polaris/hostPIDSet",
      "{apiVersion: v1, kind: Pod, metadata: {generateName: web-}, spec: {hostPID: true, containers: []}}");
}

TEST_CASE("the items of a List, and a document after a commented separator, are checked") {
  const std::string pod = "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {hostPID: true, containers: []}}";
  for (const std::string& stream : {"apiVersion: v1\nkind: List\nitems:\n- " + pod,
                                    "apiVersion: v1\nkind: Namespace\nmetadata: {name: a}\n--- # note\n" + pod}) {
    CHECK_MISSED_UPSTREAM("polaris/hostPIDSet", stream);
    CHECK(fails_upstream("kube-linter/host-pid", stream));
    CHECK(fails_upstream("datree/CONTAINERS_INCORRECT_HOSTPID_VALUE_TRUE", stream));
  }
}

TEST_CASE("the manifest of a provider-kubernetes Object is an object of its own") {
  const auto wrapped = [](std::string_view more) {
    return document(
        "kubernetes.crossplane.io/v1alpha2", "Object", "outer",
        fmt::format("spec: {{forProvider: {{manifest: {}}}, {}}}", replace_all(deployment(), "\n---\n", ""), more));
  };
  const std::string service = document("v1", "Service", "web", "spec: {selector: {app: web}}");
  const Audited audited(wrapped("") + service);
  REQUIRE(audited.of("datree/CONTAINERS_MISSING_MEMORY_LIMIT_KEY").size() == 1);
  CHECK(audited.of("polaris/runAsRootAllowed").at(0).object->label() == "Deployment/web");
  CHECK(!audited.fails("kube-linter/dangling-service"));
  CHECK(!fails_upstream("polaris/runAsRootAllowed", wrapped("")));

  const Audited observed(wrapped("managementPolicies: [Observe]") + service);
  CHECK(!observed.fails("polaris/runAsRootAllowed"));
  CHECK(!observed.fails("kube-linter/dangling-service"));
}

TEST_CASE("bindings are judged by the role that they name") {
  const std::string to_view = binding("RoleBinding", "ClusterRole", "view");
  CHECK_FALSE_ALARM("polaris/rolebindingClusterAdminRole", to_view);
  CHECK_FALSE_ALARM("polaris/rolebindingClusterRolePodExecAttach", to_view);
  CHECK_FALSE_ALARM("polaris/clusterrolebindingPodExecAttach", binding("ClusterRoleBinding", "ClusterRole", "view"));
  CHECK(fails("polaris/rolebindingClusterRolePodExecAttach", binding("RoleBinding", "ClusterRole", "edit")));
  CHECK_CONTAINS(
      Audited(binding("RoleBinding", "Role", "absent")).of("polaris/rolebindingRolePodExecAttach").at(0).message,
      "not in the input");
  CHECK_MISSED_UPSTREAM("polaris/clusterrolebindingClusterAdmin",
                        binding("ClusterRoleBinding", "ClusterRole", "all") +
                            document(kRbacV1, "ClusterRole", "all",
                                     "rules: [{apiGroups: ['*'], resources: ['*'], "
                                     "verbs: [get, list, watch, create, update, patch, delete, deletecollection]}]"));
  CHECK_MISSED_UPSTREAM("kube-linter/access-to-secrets",
                        binding("RoleBinding", "ClusterRole", "read") +
                            document(kRbacV1, "ClusterRole", "read", "rules: [{resources: [secrets], verbs: [get]}]"));
  CHECK_FALSE_ALARM("polaris/clusterrolePodExecAttach", document(kRbacV1, "ClusterRole", "sum", "aggregationRule: {}"));
}

TEST_CASE("a null does not satisfy a rule") {
  CHECK_MISSED_UPSTREAM("datree/CONTAINERS_MISSING_MEMORY_LIMIT_KEY", deployment("resources: null"));
  CHECK_MISSED_UPSTREAM("datree/CONTAINERS_MISSING_LIVENESSPROBE_KEY", deployment("livenessProbe: null"));
  CHECK_MISSED_UPSTREAM("datree/CONTAINERS_MISSING_KEY_ALLOWPRIVILEGEESCALATION", deployment("securityContext: null"));
  CHECK_FALSE_ALARM("datree/CONTAINERS_INCORRECT_KEY_HOSTPATH", deployment("", "volumes: null"));
}

TEST_CASE("security settings are read as the kubelet reads them") {
  CHECK_MISSED_UPSTREAM("polaris/runAsRootAllowed", deployment("securityContext: {runAsNonRoot: true, runAsUser: 0}"));
  CHECK_MISSED_UPSTREAM("datree/CONTAINERS_INCORRECT_RUNASNONROOT_VALUE",
                        deployment("securityContext: {runAsNonRoot: false}", "securityContext: {runAsNonRoot: true}"));
  CHECK_MISSED_UPSTREAM("polaris/dangerousCapabilities",
                        deployment("securityContext: {capabilities: {add: [CAP_SYS_ADMIN]}}"));
  CHECK_FALSE_ALARM("polaris/linuxHardening", deployment("securityContext: {appArmorProfile: {type: RuntimeDefault}}"));
  const std::string seccomp = "securityContext: {seccompProfile: {type: RuntimeDefault}}";
  CHECK_FALSE_ALARM("datree/CONTAINERS_INCORRECT_SECCOMP_PROFILE", deployment(seccomp, seccomp));
  CHECK_MISSED_UPSTREAM("kube-linter/sensitive-host-mounts",
                        deployment("volumeMounts: [{name: v}]", "volumes: [{name: v, hostPath: {path: /etc/}}]"));
}

TEST_CASE("a registry's port is not a tag") {
  CHECK_MISSED_UPSTREAM("polaris/tagNotSpecified", deployment("image: 'registry:5000/web'"));
  CHECK(!fails("polaris/tagNotSpecified", deployment("image: 'registry:5000/web:1'")));
}

TEST_CASE("label values follow Kubernetes") {
  constexpr std::string_view kRule = "datree/WORKLOAD_INVALID_LABELS_VALUE";
  CHECK_FALSE_ALARM(kRule, document("apps/v1", "Deployment", "web, labels: {a: under_score}"));
  CHECK_FALSE_ALARM(kRule, document("apps/v1", "Deployment", "web, labels: {a: ''}"));
  CHECK_MISSED_UPSTREAM(kRule, document("apps/v1", "Deployment", "web, labels: {a: dot.}"));
}

TEST_CASE("schedules follow Kubernetes") {
  for (const std::string_view valid :
       {"0 03 * * *", "0 9 * * MON-FRI", "*/5 1-5/2 ? dec sun", "@midnight", "@every 90s"}) {
    CAPTURE(valid);
    CHECK_FALSE_ALARM("datree/CRONJOB_INVALID_SCHEDULE_VALUE",
                      document("batch/v1", "CronJob", "c", fmt::format("spec: {{schedule: '{}'}}", valid)));
  }
  for (const std::string_view invalid :
       {"", "* * * *", "* * * * * *", "60 * * * *", "* * 0 * *", "* * * des *", "* * * * 7", "5-1 * * * *",
        "*/0 * * * *", "1-2-3 * * * *", "@reboot", "TZ=UTC 0 3 * * *"}) {
    CAPTURE(invalid);
    CHECK(!is_cron_schedule(invalid));
  }
}

TEST_CASE("Polaris' own exemptions apply only with upstream quirks") {
  CHECK_MISSED_UPSTREAM("polaris/runAsRootAllowed", replace_all(deployment(), "{name: web}", "{name: vpa-report}"));
}

TEST_CASE("a Service needs pods or endpoints in its own namespace") {
  constexpr std::string_view kRule = "kube-linter/dangling-service";
  const auto service = [](std::string_view name) {
    return document("v1", "Service", name, "spec: {selector: {app: web}}");
  };
  CHECK_FALSE_ALARM(kRule, deployment() + service("web, namespace: default"));
  CHECK(fails(kRule, deployment() + service("web, namespace: other")));
  CHECK_FALSE_ALARM(
      kRule, document("v1", "Service", "db") +
                 document("discovery.k8s.io/v1", "EndpointSlice", "db-1, labels: {kubernetes.io/service-name: db}"));
}

TEST_CASE("credentials are found at any depth outside a Secret, and never quoted") {
  constexpr std::string_view kRule = "datree/ALL_EXPOSED_SECRET_GITHUB";
  const std::string token = "ghp_" + std::string(36, 'a');
  const Audited audited(document("example.com/v1", "Release", "r", "spec: {values: {args: [" + token + "]}}"));
  const report::Finding finding = audited.of(kRule).at(0);
  CHECK(finding.path == "spec.values.args[0]");
  CHECK(finding.sensitive);
  CHECK(!has_substring(finding.message, token));
  CHECK(!fails(kRule, document("v1", "Secret", "s", "stringData: {token: " + token + "}")));
  CHECK(!fails(kRule, document("v1", "ConfigMap", "c", "data: {short: " + token.substr(0, 39) + "}")));
  const std::string part = "eyJ" + std::string(30, 'A');
  CHECK_MISSED_UPSTREAM("datree/ALL_EXPOSED_SECRET_JWT",
                        document("v1", "ConfigMap", "c", fmt::format("data: {{a: {0}.{0}.{0}}}", part)));
}

TEST_CASE("key order is judged where the keys are written") {
  const Audited audited(
      "apiVersion: v1\ndata: &d {b: x, a: z}\nkind: ConfigMap\nmetadata:\n  annotations: *d\n  name: c\n",
      {.only = {"sorted-keys"}});
  REQUIRE(audited.audit.findings.size() == 1);
  CHECK(audited.audit.findings[0].path == "data.a");
}

}  // namespace
}  // namespace crosscheck::policy::testing
