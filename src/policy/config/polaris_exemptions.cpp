#include "base/text.h"
#include "policy/config/readers.h"

namespace crosscheck::policy {
namespace {

struct ShippedExemption {
  std::string_view namespace_name;
  std::string_view name_prefixes;
  std::string_view rules;
};

constexpr ShippedExemption kShippedExemptions[] = {
    {"",
     "autoscaler aws-cluster-autoscaler aws-iam-authenticator dns-controller dnsmasq external-dns install-cni "
     "kube-state-metrics kube2iam kubernetes-dashboard",
     "livenessProbeMissing readinessProbeMissing"},
    {"",
     "autoscaler aws-cluster-autoscaler aws-iam-authenticator dns-controller dnsmasq external-dns kube-state-metrics "
     "kube2iam kubedns nginx-ingress-controller nginx-ingress-default-backend tiller",
     "notReadOnlyRootFilesystem"},
    {"",
     "autoscaler aws-cluster-autoscaler aws-iam-authenticator dns-controller dnsmasq external-dns kube-state-metrics "
     "kube2iam kubedns nginx-ingress-default-backend tiller",
     "runAsRootAllowed"},
    {"", "autoscaler cert-manager datadog dns-controller dnsmasq insights-agent-goldilocks-vpa-install kubedns",
     "cpuLimitsMissing cpuRequestsMissing memoryLimitsMissing memoryRequestsMissing"},
    {"", "aws-iam-authenticator aws-load-balancer-controller docker-registry external-dns kube2iam metrics-server",
     "automountServiceAccountToken linuxHardening missingNetworkPolicy"},
    {"", "aws-iam-authenticator datadog datadog-datadog dns-controller kube-flannel-ds kube2iam", "hostNetworkSet"},
    {"", "cert-manager",
     "automountServiceAccountToken linuxHardening livenessProbeMissing missingNetworkPolicy notReadOnlyRootFilesystem "
     "readinessProbeMissing runAsRootAllowed"},
    {"", "cluster-autoscaler",
     "automountServiceAccountToken linuxHardening missingNetworkPolicy notReadOnlyRootFilesystem readinessProbeMissing "
     "runAsRootAllowed"},
    {"", "datadog",
     "automountServiceAccountToken linuxHardening livenessProbeMissing missingNetworkPolicy notReadOnlyRootFilesystem "
     "readinessProbeMissing runAsRootAllowed sensitiveContainerEnvVar"},
    {"", "goldilocks insights-agent-goldilocks-vpa-install kube-hunter polaris", "notReadOnlyRootFilesystem"},
    {"", "ingress-nginx-controller", "sensitiveConfigmapContent"},
    {"", "ingress-nginx-controller ingress-nginx-default-backend polaris rbac-manager",
     "automountServiceAccountToken missingNetworkPolicy"},
    {"", "insights-agent-goldilocks-controller", "livenessProbeMissing readinessProbeMissing"},
    {"", "insights-agent-goldilocks-vpa-install kube-hunter", "runAsRootAllowed"},
    {"", "kube-flannel-ds",
     "cpuLimitsMissing livenessProbeMissing notReadOnlyRootFilesystem readinessProbeMissing runAsRootAllowed"},
    {"", "kube-flannel-ds kube2iam", "runAsPrivileged"},
    {"", "kube-hunter", "hostPIDSet"},
    {"", "nginx-ingress-controller", "insecureCapabilities privilegeEscalationAllowed runAsRootAllowed"},
    {"", "oauth2-proxy", "automountServiceAccountToken linuxHardening missingNetworkPolicy sensitiveContainerEnvVar"},
    {"", "vpa", "livenessProbeMissing notReadOnlyRootFilesystem readinessProbeMissing runAsRootAllowed"},
    {"datadog", "datadog-cluster-agent-apiserver", "rolebindingClusterAdminRole rolebindingRolePodExecAttach"},
    {"datadog", "datadogtoken", "sensitiveConfigmapContent"},
    {"kube-system", "coredns", "automountServiceAccountToken missingNetworkPolicy"},
    {"kube-system", "coredns-autoscaler", "linuxHardening"},
    {"kube-system",
     "dns-controller ebs-csi-controller ebs-csi-node kindnet kops-controller kube-dns kube-flannel-ds kube-proxy "
     "kube-scheduler vpa-recommender",
     "automountServiceAccountToken linuxHardening missingNetworkPolicy"},
    {"kube-system", "ebs-csi-controller", "sensitiveContainerEnvVar"},
    {"kube-system",
     "etcd-manager-events etcd-manager-main kube-apiserver kube-controller-manager kube-dns kube-proxy kube-scheduler",
     "cpuLimitsMissing cpuRequestsMissing hostNetworkSet hostPIDSet hostPortSet livenessProbeMissing "
     "memoryLimitsMissing memoryRequestsMissing notReadOnlyRootFilesystem readinessProbeMissing runAsPrivileged "
     "runAsRootAllowed"},
    {"local-path-storage", "local-path-provisioner",
     "automountServiceAccountToken linuxHardening missingNetworkPolicy"},
};

std::vector<std::string> words_of(std::string_view text) {
  const std::vector<std::string_view> words = split(text, ' ');
  return {words.begin(), words.end()};
}

}  // namespace

std::vector<Exemption> shipped_polaris_exemptions() {
  std::vector<Exemption> exemptions;
  for (const ShippedExemption& row : kShippedExemptions) {
    exemptions.push_back({.namespace_name = std::string(row.namespace_name),
                          .name_prefixes = words_of(row.name_prefixes),
                          .rules = words_of(row.rules),
                          .reason = "Polaris exempts this name by default"});
  }
  return exemptions;
}

}  // namespace crosscheck::policy
