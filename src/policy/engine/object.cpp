#include "policy/engine/object.h"

#include "doc/object.h"

namespace crosscheck::policy {
namespace {

Workload workload_of_template(const Node& pod_template) {
  return {pod_template["metadata"], pod_template["spec"], pod_template, true};
}

/// Whether kube-linter has a Go type for it. Anything else is loaded untyped, with its pods unseen.
bool is_typed_workload(const Object& object) {
  const Kinds kind = object.match.by_group & kBuiltInWorkloads;
  if (kind == 0) return false;
  const std::string_view api = object.api_version;
  return object.match.by_version != 0 || api == "extensions/v1beta1" || api == "apps/v1beta2" ||
         (api == "apps/v1beta1" && (kind & (kDeployment | kStatefulSet)) != 0) ||
         (api == "batch/v1beta1" && kind == kCronJob);
}

Kinds kinds_for_polaris(const Object& object) {
  if (object.kind.empty() || object.manifest->lost_by_polaris) return 0;
  const bool has_pods = workload_for(Tool::kPolaris, true, object, object.root).found;
  return kAnyKind | object.match.by_name | (has_pods ? kWorkload : 0);
}

Kinds kinds_for_kube_linter(const Object& object) {
  if (object.kind.empty()) return 0;
  Kinds kinds = kAnyKind | object.match.by_version;
  if (is_typed_workload(object)) {
    if (object.workload.found) kinds |= kWorkload;
    if (doc::group_of(object.api_version) != "extensions") kinds |= kDeploymentLike;
  }
  return kinds;
}

Kinds kinds_for_datree(const Object& object) {
  if (object.root["kind"].exists()) return kAnyKind | object.match.by_name;
  // A JSON Schema that tests `kind` holds when there is none, unless it also requires the key.
  return ~(kRoles | kBindings);
}

Object describe_object(const doc::Value& value, const Manifest& manifest, bool quirks) {
  Object object{.root = Node(value),
                .manifest = &manifest,
                .api_version = doc::api_version_of(value),
                .kind = doc::kind_of(value),
                .name = doc::name_of(value),
                .namespace_name = doc::namespace_of(value)};
  object.match = match_kind(object.api_version, object.kind);
  object.workload = workload_for(Tool::kCustom, false, object, object.root);
  object.kinds.fill(kAnyKind | object.match.by_group | (object.workload.found ? kWorkload | kDeploymentLike : 0));
  // A document with no kind, such as a chart's values, may still hold pod specs and credentials.
  if (object.kind.empty()) object.kinds = {0, 0, kAnyKind, 0};
  if (quirks) {
    object.kinds = {kinds_for_polaris(object), kinds_for_kube_linter(object), kinds_for_datree(object),
                    object.kinds_for(Tool::kCustom)};
  }
  return object;
}

bool is_provider_kubernetes_object(const Object& object) {
  const std::string_view group = doc::group_of(object.api_version);
  return object.kind == "Object" && (group == "kubernetes.crossplane.io" || group == "kubernetes.m.crossplane.io");
}

bool only_observes(const Node& spec) {
  const Node policies = spec["managementPolicies"];
  return policies.is_list() ? !policies.holds({"*", "Create", "Update"})
                            : spec["managementPolicy"].is_one_of({"Observe", "ObserveDelete"});
}

void collect_from(const doc::Value& value, const Manifest& manifest, bool quirks, std::vector<Object>& objects) {
  if (!value.is_map()) return;
  Object object = describe_object(value, manifest, quirks);
  const std::size_t first = objects.size();
  if (object.kind == "List" && value["items"].is_list()) {
    for (const doc::Value& item : value["items"].items()) collect_from(item, manifest, quirks, objects);
    if (!quirks) return;
    // Only kube-linter unpacks a List. Datree takes it for one document, and searches that.
    for (std::size_t i = first; i < objects.size(); ++i) {
      objects[i].hide_from(Tool::kPolaris);
      objects[i].hide_from(Tool::kDatree);
    }
    object.hide_from(Tool::kKubeLinter);
    object.hide_from(Tool::kCustom);
  }
  const Node inner = object.root.at("spec.forProvider.manifest");
  if (!quirks && is_provider_kubernetes_object(object) && inner["kind"].is_string()) object.wrapped = &inner.value();
  objects.push_back(object);
  if (object.wrapped == nullptr) return;
  collect_from(*object.wrapped, manifest, quirks, objects);
  if (!only_observes(object.root["spec"])) return;
  // Its text is still searched, as part of the wrapper.
  objects[first].wrapped = nullptr;
  for (std::size_t i = first + 1; i < objects.size(); ++i) objects[i].only_observed = true;
}

}  // namespace

std::string_view tool_name(Tool tool) {
  constexpr std::array<std::string_view, kTools.size()> kNames = {"polaris", "kube-linter", "datree", "custom"};
  return kNames[static_cast<std::size_t>(tool)];
}

std::vector<Object> collect_objects(const std::vector<Manifest>& manifests, bool quirks) {
  std::vector<Object> objects;
  objects.reserve(manifests.size());
  for (const Manifest& manifest : manifests) collect_from(manifest.value, manifest, quirks, objects);
  for (std::size_t i = 0; i < objects.size(); ++i) objects[i].position = i;
  return objects;
}

Workload built_in_workload(const Node& root, Kinds kind) {
  if (kind == kPod) return workload_of_template(root);
  const Node pod_template = root.at(kind == kCronJob ? "spec.jobTemplate.spec.template" : "spec.template");
  const bool template_is_optional = (kind & (kReplicationController | kDeploymentConfig)) != 0;
  return template_is_optional && !pod_template.is_set() ? Workload() : workload_of_template(pod_template);
}

Workload workload_by_shape(const Node& root) {
  Node parent;
  Node node = root;
  for (bool stepped = true; stepped;) {
    stepped = false;
    for (const std::string_view key : {"jobTemplate", "spec", "template"}) {
      if (!node.value()[key].is_map()) continue;
      parent = node;
      node = node[key];
      stepped = true;
      break;
    }
  }
  if (!node["containers"].exists()) return {};
  return node.key() == "spec" ? workload_of_template(parent) : Workload{.spec = node, .found = true};
}

Workload workload_for(Tool tool, bool quirks, const Object& object, const Node& root) {
  if (quirks && tool == Tool::kPolaris) {
    return object.match.by_name == kPod ? built_in_workload(root, kPod) : workload_by_shape(root);
  }
  if (quirks && tool == Tool::kKubeLinter && !is_typed_workload(object)) return {};
  if ((object.match.by_group & kBuiltInWorkloads) != 0) return built_in_workload(root, object.match.by_group);
  const Workload workload = workload_by_shape(root);
  return workload.spec["containers"].is_list() ? workload : Workload();
}

}  // namespace crosscheck::policy
