#include "policy/engine/kinds.h"

#include "doc/object.h"

namespace crosscheck::policy {
namespace {

struct KnownKind {
  Kinds kind;
  std::string_view name;
  std::string_view group;
  std::string_view version = "v1";
};

constexpr std::string_view kRbacGroup = "rbac.authorization.k8s.io";

constexpr KnownKind kKnownKinds[] = {
    {kPod, "Pod", ""},
    {kDeployment, "Deployment", "apps"},
    {kDaemonSet, "DaemonSet", "apps"},
    {kStatefulSet, "StatefulSet", "apps"},
    {kReplicaSet, "ReplicaSet", "apps"},
    {kReplicationController, "ReplicationController", ""},
    {kJob, "Job", "batch"},
    {kCronJob, "CronJob", "batch"},
    {kDeploymentConfig, "DeploymentConfig", "apps.openshift.io"},
    {kService, "Service", ""},
    {kEndpoints, "Endpoints", ""},
    {kEndpointSlice, "EndpointSlice", "discovery.k8s.io"},
    {kIngress, "Ingress", "networking.k8s.io"},
    {kNetworkPolicy, "NetworkPolicy", "networking.k8s.io"},
    {kDisruptionBudget, "PodDisruptionBudget", "policy"},
    {kAutoscaler, "HorizontalPodAutoscaler", "autoscaling"},
    {kScaledObject, "ScaledObject", "keda.sh", "v1alpha1"},
    {kRole, "Role", kRbacGroup},
    {kClusterRole, "ClusterRole", kRbacGroup},
    {kRoleBinding, "RoleBinding", kRbacGroup},
    {kClusterRoleBinding, "ClusterRoleBinding", kRbacGroup},
    {kServiceAccount, "ServiceAccount", ""},
    {kConfigMap, "ConfigMap", ""},
    {kSecret, "Secret", ""},
    {kVolumeClaim, "PersistentVolumeClaim", ""},
    {kContextConstraints, "SecurityContextConstraints", "security.openshift.io"},
    {kServiceMonitor, "ServiceMonitor", "monitoring.coreos.com"},
    {kWorkflow, "Workflow", "argoproj.io", "v1alpha1"},
    {kWorkflowTemplate, "WorkflowTemplate", "argoproj.io", "v1alpha1"},
    {kRollout, "Rollout", "argoproj.io", "v1alpha1"},
    {kApplication, "Application", "argoproj.io", "v1alpha1"},
    {kAppProject, "AppProject", "argoproj.io", "v1alpha1"},
};

constexpr Kinds kOnceInExtensions = kDeployment | kDaemonSet | kReplicaSet | kIngress | kNetworkPolicy;

}  // namespace

KindMatch match_kind(std::string_view api_version, std::string_view kind) {
  const std::string_view group = doc::group_of(api_version);
  const std::string_view version = doc::version_of(api_version);
  for (const KnownKind& known : kKnownKinds) {
    if (known.name != kind) continue;
    KindMatch match{.by_name = known.kind};
    const bool former_group = group == "extensions" && (known.kind & kOnceInExtensions) != 0;
    // With no apiVersion there is nothing to say that it is another group's kind.
    if (group == known.group || former_group || api_version.empty()) match.by_group = known.kind;
    const bool autoscaler_v2 =
        known.kind == kAutoscaler && (version == "v2" || version == "v2beta1" || version == "v2beta2");
    if (group == known.group && (version == known.version || autoscaler_v2)) match.by_version = known.kind;
    return match;
  }
  return {};
}

std::optional<Kinds> kinds_of_scope(std::string_view name) {
  if (name == "Any") return kAnyKind;
  if (name == "DeploymentLike") return kDeploymentLike;
  if (name == "JobLike") return kJobs;
  for (const KnownKind& known : kKnownKinds) {
    if (known.name == name) return known.kind;
  }
  return std::nullopt;
}

std::vector<std::string> kind_names(Kinds kinds) {
  if ((kinds & kAnyKind) != 0) return {"any object"};
  std::vector<std::string> names;
  if ((kinds & (kWorkload | kDeploymentLike)) != 0) names.emplace_back("any workload");
  for (const KnownKind& known : kKnownKinds) {
    if ((kinds & known.kind) != 0) names.emplace_back(known.name);
  }
  return names;
}

}  // namespace crosscheck::policy
