#include "diff/server_defaults.h"

#include <algorithm>

#include "base/quantity.h"
#include "base/text.h"
#include "doc/json.h"

namespace crosscheck::diff {
namespace {

struct ServerDefault {
  std::string_view path;  ///< With wildcards, and `[]` for an item.
  std::string_view json;
};

constexpr ServerDefault kServerDefaults[] = {
    {"type", R"("Opaque")"},
    {"type", R"("")"},
    {"roleRef.apiGroup", R"("rbac.authorization.k8s.io")"},
    {"roleRef.apiGroup", R"("")"},
    {"reclaimPolicy", R"("Delete")"},
    {"volumeBindingMode", R"("Immediate")"},
    {"data", "{}"},
    {"stringData", "{}"},
    {"binaryData", "{}"},
    {"spec.completionMode", R"("NonIndexed")"},
    {"spec.podManagementPolicy", R"("OrderedReady")"},
    {"spec.serviceName", R"("")"},
    {"spec*.volumeMode", R"("Filesystem")"},
    {"spec.volumeClaimTemplates[].apiVersion", R"("v1")"},
    {"spec.volumeClaimTemplates[].kind", R"("PersistentVolumeClaim")"},
    {"spec.volumeClaimTemplates[].status.phase", R"("Pending")"},
    {"spec.volumeClaimTemplates[].status", "{}"},
    {"spec.*.matchLabels", "{}"},
    {"spec.*.metadata", "{}"},
    {"spec.*.metadata.labels", "{}"},
    {"spec.*.metadata.annotations", "{}"},
    {"spec.*.resources", "{}"},
    {"spec.*.resources.limits", "{}"},
    {"spec.*.resources.requests", "{}"},
    {"spec.template.spec.dnsPolicy", R"("ClusterFirst")"},
    {"spec.template.spec.schedulerName", R"("default-scheduler")"},
    {"spec.template.spec.terminationGracePeriodSeconds", "30"},
    {"spec.template.spec.securityContext", "{}"},
    {"spec.template.spec.nodeSelector", "{}"},
    {"spec.template.spec.hostNetwork", "false"},
    {"spec.template.spec.hostPID", "false"},
    {"spec.template.spec.hostIPC", "false"},
    {"spec.template.spec.*[].terminationMessagePath", R"("/dev/termination-log")"},
    {"spec.template.spec.*[].terminationMessagePolicy", R"("File")"},
    {"spec.template.spec.*[].ports[].protocol", R"("TCP")"},
    {"spec.template.spec.*[].env[].value", R"("")"},
    {"spec.template.spec.*[].volumeMounts[].readOnly", "false"},
    {"spec.template.spec.*.fieldRef.apiVersion", R"("v1")"},
    {"spec.template.spec.*.httpGet.path", R"("/")"},
    {"spec.template.spec.*.httpGet.scheme", R"("HTTP")"},
    {"spec.template.spec.*.grpc.service", R"("")"},
    {"spec.template.spec.*Probe.initialDelaySeconds", "0"},
    {"spec.template.spec.*Probe.timeoutSeconds", "1"},
    {"spec.template.spec.*Probe.periodSeconds", "10"},
    {"spec.template.spec.*Probe.successThreshold", "1"},
    {"spec.template.spec.*Probe.failureThreshold", "3"},
    {"spec.template.spec.volumes[].*.defaultMode", "420"},
    {"spec.template.spec.volumes[].emptyDir", "{}"},
    {"spec.template.spec.volumes[].hostPath.type", R"("")"},
    {"spec.template.spec.volumes[].*.serviceAccountToken.expirationSeconds", "3600"},
};

std::string_view default_pull_policy(std::string_view image) {
  const std::string_view name = image.substr(0, image.find('@'));
  const bool has_tag = has_substring(name.substr(name.rfind('/') + 1), ":");
  return (has_tag ? name.ends_with(":latest") : name == image) ? "Always" : "IfNotPresent";
}

bool is_server_default(const doc::Value& value, const std::string& path) {
  const std::string json = doc::to_json(value);
  return std::any_of(std::begin(kServerDefaults), std::end(kServerDefaults), [&](const ServerDefault& known) {
    return known.json == json && matches_wildcard(known.path, path);
  });
}

}  // namespace

doc::Value without_server_defaults(const doc::Value& value, const std::string& path) {
  if (value.is_list()) {
    doc::Value items;
    for (const doc::Value& item : value.items()) items.push_back(without_server_defaults(item, path + "[]"));
    return items;
  }
  if (!value.is_map() && matches_wildcard("spec.*.resources.*", path)) {
    if (const std::optional<Quantity> amount = Quantity::parse(doc::to_text(value))) return amount->to_double();
  }
  doc::Value kept = value.is_map() ? doc::Value::map() : value;
  for (const auto& [key, child] : value.entries()) {
    if (key == "imagePullPolicy" && path.ends_with("ontainers[]") &&
        child.str() == default_pull_policy(value["image"].str()))
      continue;
    doc::Value rest = without_server_defaults(child, std::string(path).append(".").append(key));
    if (!rest.is_null()) kept.set(key, std::move(rest));
  }
  return kept.empty() && is_server_default(kept, path) ? doc::Value() : kept;
}

}  // namespace crosscheck::diff
