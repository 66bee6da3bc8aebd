#include <algorithm>

#include "base/text.h"
#include "doc/object.h"
#include "policy/rules/examples.h"
#include "policy/rules/table.h"

namespace crosscheck::policy {
namespace {

/// Kinds that one Kubernetes release deprecated or removed from one API version.
struct Retirement {
  std::string_view rule;  ///< After `K8S_`.
  std::string_view api_version;
  std::string_view kinds;  ///< Separated by spaces; empty for all.
};

constexpr std::string_view kRbacKindsAndLists =
    "Role ClusterRole RoleBinding ClusterRoleBinding RoleList ClusterRoleList RoleBindingList ClusterRoleBindingList";
constexpr std::string_view kWebhookKinds = "MutatingWebhookConfiguration ValidatingWebhookConfiguration";
constexpr std::string_view kFlowControlKinds = "FlowSchema PriorityLevelConfiguration";
constexpr std::string_view kAutoscalerKinds = "HorizontalPodAutoscaler HorizontalPodAutoscalerList";

// The rows of one rule stand together.
constexpr Retirement kRetirements[] = {
    {"DEPRECATED_APIVERSION_1.16", "apiextensions.k8s.io/v1beta1", "CustomResourceDefinition"},
    {"DEPRECATED_APIVERSION_1.16", "admissionregistration.k8s.io/v1beta1", kWebhookKinds},
    {"DEPRECATED_APIVERSION_1.17", "rbac.authorization.k8s.io/v1alpha1", kRbacKindsAndLists},
    {"DEPRECATED_APIVERSION_1.17", "rbac.authorization.k8s.io/v1beta1", kRbacKindsAndLists},
    {"DEPRECATED_APIVERSION_1.17", "storage.k8s.io/v1beta1", "CSINode"},
    {"DEPRECATED_APIVERSION_1.19", "networking.k8s.io/v1beta1", "Ingress IngressClass"},
    {"DEPRECATED_APIVERSION_1.19", "storage.k8s.io/v1beta1", "CSIDriver"},
    {"DEPRECATED_APIVERSION_1.19", "certificates.k8s.io/v1beta1", "CertificateSigningRequest"},
    {"DEPRECATED_APIVERSION_1.19", "events.k8s.io/v1beta1", "Event"},
    {"DEPRECATED_APIVERSION_1.19", "coordination.k8s.io/v1beta1", "Lease LeaseList"},
    {"DEPRECATED_APIVERSION_1.19", "apiregistration.k8s.io/v1beta1", "APIService APIServiceList"},
    {"DEPRECATED_APIVERSION_1.21", "batch/v1beta1", "CronJob CronJobList"},
    {"DEPRECATED_APIVERSION_1.21", "policy/v1beta1", "PodSecurityPolicy PodDisruptionBudget PodDisruptionBudgetList"},
    {"DEPRECATED_APIVERSION_1.21", "discovery.k8s.io/v1beta1", "EndpointSlice"},
    {"DEPRECATED_APIVERSION_1.21", "audit.k8s.io/v1beta1", "Event EventList Policy PolicyList"},
    {"DEPRECATED_APIVERSION_1.21", "audit.k8s.io/v1alpha1", "Event EventList Policy PolicyList"},
    {"DEPRECATED_APIVERSION_1.22", "autoscaling/v2beta1", kAutoscalerKinds},
    {"DEPRECATED_APIVERSION_1.23", "autoscaling/v2beta2", kAutoscalerKinds},
    {"DEPRECATED_APIVERSION_1.24", "storage.k8s.io/v1beta1", "CSIStorageCapacity"},
    {"DEPRECATED_APIVERSION_1.24", "flowcontrol.apiserver.k8s.io/v1beta1", kFlowControlKinds},
    {"DEPRECATED_APIVERSION_1.24", "flowcontrol.apiserver.k8s.io/v1beta2", kFlowControlKinds},
    {"REMOVED_APIVERSION_1.22", "apiextensions.k8s.io/v1beta1", "CustomResourceDefinition"},
    {"REMOVED_APIVERSION_1.22", "admissionregistration.k8s.io/v1beta1", kWebhookKinds},
    {"REMOVED_APIVERSION_1.22", "apiregistration.k8s.io/v1beta1", "APIService"},
    {"REMOVED_APIVERSION_1.22", "authentication.k8s.io/v1beta1", "TokenReview"},
    {"REMOVED_APIVERSION_1.22", "authorization.k8s.io/v1beta1",
     "SubjectAccessReview LocalSubjectAccessReview SelfSubjectAccessReview"},
    {"REMOVED_APIVERSION_1.22", "certificates.k8s.io/v1beta1", "CertificateSigningRequest"},
    {"REMOVED_APIVERSION_1.22", "coordination.k8s.io/v1beta1", "Lease"},
    {"REMOVED_APIVERSION_1.22", "extensions/v1beta1", "Ingress"},
    {"REMOVED_APIVERSION_1.22", "networking.k8s.io/v1beta1", "Ingress"},
    {"REMOVED_APIVERSION_1.22", "rbac.authorization.k8s.io/v1beta1", "Role ClusterRole RoleBinding ClusterRoleBinding"},
    {"REMOVED_APIVERSION_1.22", "scheduling.k8s.io/v1beta1", "PriorityClass"},
    {"REMOVED_APIVERSION_1.22", "storage.k8s.io/v1beta1", "CSIDriver CSINode StorageClass VolumeAttachment"},
    {"REMOVED_APIVERSION_1.23", "rbac.authorization.k8s.io/v1alpha1", ""},
    {"REMOVED_APIVERSION_1.23", "scheduling.k8s.io/v1alpha1", ""},
    {"REMOVED_APIVERSION_1.24", "node.k8s.io/v1alpha1", "RuntimeClass"},
    {"REMOVED_APIVERSION_1.24", "client.authentication.k8s.io/v1alpha1", "ExecCredential"},
    {"REMOVED_APIVERSION_1.25", "batch/v1beta1", "CronJob"},
    {"REMOVED_APIVERSION_1.25", "discovery.k8s.io/v1beta1", "EndpointSlice"},
    {"REMOVED_APIVERSION_1.25", "events.k8s.io/v1beta1", "Event"},
    {"REMOVED_APIVERSION_1.25", "autoscaling/v2beta1", "HorizontalPodAutoscaler"},
    {"REMOVED_APIVERSION_1.25", "policy/v1beta1", "PodDisruptionBudget PodSecurityPolicy"},
    {"REMOVED_APIVERSION_1.25", "node.k8s.io/v1beta1", "RuntimeClass"},
    {"REMOVED_APIVERSION_1.26", "autoscaling/v2beta2", "HorizontalPodAutoscaler"},
    {"REMOVED_APIVERSION_1.26", "flowcontrol.apiserver.k8s.io/v1beta1", kFlowControlKinds},
    {"REMOVED_APIVERSION_1.27", "storage.k8s.io/v1beta1", "CSIStorageCapacity"},
};

bool is_retired_by(const Context& c, const Retirement& retirement) {
  const bool has_version = c.root.value().has("apiVersion");
  if (retirement.kinds.empty()) return c.object.api_version == retirement.api_version;
  // Upstream's test of the version holds for a document that has none.
  if (c.object.api_version != retirement.api_version && (has_version || !c.quirks)) return false;
  const std::vector<std::string_view> kinds = split(retirement.kinds, ' ');
  return std::find(kinds.begin(), kinds.end(), c.object.kind) != kinds.end();
}

Check uses_retired_api(std::string_view rule) {
  return [rule](Context& c, const Node& root) {
    const auto applies = [&](const Retirement& row) { return row.rule == rule && is_retired_by(c, row); };
    if (std::none_of(std::begin(kRetirements), std::end(kRetirements), applies)) return;
    c.fail(root["apiVersion"], "{} in {} was {} in Kubernetes {}", c.object.kind, c.object.api_version,
           rule.starts_with("REMOVED") ? "removed" : "deprecated", rule.substr(rule.rfind('_') + 1));
  };
}

Check make_api_check(Parameters& parameters) {
  return [group = parameters.matcher("group"), version = parameters.matcher("version"),
          kind = parameters.matcher("kind")](Context& c, const Node& root) {
    const std::string_view api_version = c.object.api_version;
    if (group.matches(doc::group_of(api_version)) && version.matches(doc::version_of(api_version)) &&
        kind.matches(c.object.kind)) {
      c.fail(root["apiVersion"], "{} in {} is not allowed", c.object.kind, api_version);
    }
  };
}

void uses_extensions_beta(Context& c, const Node& root) {
  constexpr std::string_view kBeta = "v1beta";
  const std::string_view group = doc::group_of(c.object.api_version);
  const std::string_view version = doc::version_of(c.object.api_version);
  const bool retired_group =
      c.quirks ? has_substring(group, "extensions") : group == "extensions" || group == "apiextensions.k8s.io";
  if (retired_group && has_substring(version, kBeta) && !version.ends_with(kBeta)) {
    c.fail(root["apiVersion"], "Kubernetes no longer serves {}", c.object.api_version);
  }
}

}  // namespace

void add_api_version_rules(RuleTable& table) {
  table.start_topic("API versions");
  table.add_template("disallowed-api-obj", objects(kAnyKind), make_api_check);
  std::vector<Rule> rules = {
      kube_linter("no-extensions-v1beta", kOn, objects(kAnyKind), uses_extensions_beta).as_template({})};
  std::vector<std::string> bad;
  std::string_view previous;
  for (const Retirement& row : kRetirements) {
    if (row.rule == previous) continue;
    previous = row.rule;
    rules.push_back(datree(fmt::format("K8S_{}", row.rule), kOff, objects(kAnyKind), uses_retired_api(row.rule)));
    const std::string_view kind = row.kinds.empty() ? "Role" : row.kinds.substr(0, row.kinds.find(' '));
    std::string example = fmt::format("{{apiVersion: {}, kind: {}, metadata: {{name: old}}}}", row.api_version, kind);
    if (std::find(bad.begin(), bad.end(), example) == bad.end()) bad.push_back(std::move(example));
  }
  table.add(
      {"retired-api", "Objects use API versions that are still served",
       "Once a cluster is upgraded past the release that removes a version, nothing written in it can be applied.",
       "Move to the kind's stable version, and to that version's fields.", Frame::kDocuments, join(bad, "\n---\n"),
       "{apiVersion: batch/v1, kind: CronJob, metadata: {name: new}}"},
      std::move(rules));
}

}  // namespace crosscheck::policy
