#include "policy/config/decoded.h"

#include <algorithm>

namespace crosscheck::policy {
namespace {

bool is_among(std::string_view key, std::initializer_list<std::string_view> keys) {
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

/// A false or a zero is dropped only from a field that is not a pointer.
bool is_omitted(std::string_view key, const doc::Value& value) {
  if (value.is_bool()) {
    return !value.as_bool() &&
           is_among(key, {"hostPID", "hostIPC", "hostNetwork", "readOnly", "stdin", "stdinOnce", "tty", "any"});
  }
  if (value.is_number()) {
    return value.as_double() == 0 && is_among(key, {"hostPort", "initialDelaySeconds", "timeoutSeconds",
                                                    "periodSeconds", "successThreshold", "failureThreshold"});
  }
  return value.is_null() || (value.is_string() && value.str().empty()) || (value.is_list() && value.empty());
}

doc::Value with_quantities_as_text(const doc::Value& amounts) {
  doc::Value texts = amounts;
  for (const doc::Entry& entry : amounts.entries()) {
    if (entry.value.is_string()) continue;
    const Quantity amount = Node(entry.value).quantity().value_or(Quantity());
    const std::optional<std::int64_t> whole = amount.exact_int();
    texts.set(entry.key, whole ? std::to_string(*whole) : std::to_string(amount.milli_value()) + "m");
  }
  return texts;
}

doc::Value without_empty_values(const doc::Value& value) {
  if (value.is_list()) {
    doc::List items;
    for (const doc::Value& item : value.items()) items.push_back(without_empty_values(item));
    return doc::Value::list(std::move(items));
  }
  if (!value.is_map()) return value;
  std::vector<doc::Entry> entries;
  for (const auto& [key, field] : value.entries()) {
    if (is_among(key, {"labels", "annotations", "matchLabels", "nodeSelector", "data", "stringData"})) {
      if (!field.empty()) entries.push_back({key, field});
    } else if (is_among(key, {"requests", "limits"}) && field.is_map()) {
      if (!field.empty()) entries.push_back({key, with_quantities_as_text(field)});
    } else if (!is_omitted(key, field)) {
      entries.push_back({key, without_empty_values(field)});
    }
  }
  return doc::Value::map_of(std::move(entries));
}

doc::Value& struct_field(doc::Value& parent, std::string_view key) {
  doc::Value& field = parent.edit(key);
  if (field.is_null()) field = doc::Value::map();
  return field;
}

void complete_container(doc::Value& container) {
  struct_field(container, "resources");
  if (!container.has("name")) container.set("name", "");
}

void complete_pod_spec(doc::Value& pod) {
  for (const std::string_view key : {"initContainers", "containers", "ephemeralContainers"}) {
    if (!pod[key].is_list()) continue;
    for (doc::Value& container : pod.edit(key).mutable_items()) complete_container(container);
  }
}

void complete_pod_template(doc::Value& pod_template) {
  struct_field(pod_template, "metadata");
  complete_pod_spec(struct_field(pod_template, "spec"));
}

}  // namespace

doc::Value decoded_container(const doc::Value& container) {
  doc::Value decoded = without_empty_values(container);
  complete_container(decoded);
  return decoded;
}

doc::Value decoded_pod_spec(const doc::Value& pod) {
  doc::Value decoded = pod.is_map() ? without_empty_values(pod) : doc::Value::map();
  complete_pod_spec(decoded);
  return decoded;
}

doc::Value decoded_object(const Object& object) {
  constexpr Kinds kUntyped = kWorkflow | kWorkflowTemplate | kRollout | kApplication | kAppProject;
  constexpr Kinds kWithSpec = kBuiltInWorkloads | kService | kIngress | kNetworkPolicy | kDisruptionBudget |
                              kAutoscaler | kScaledObject | kVolumeClaim | kServiceMonitor;
  const Kinds kind = object.match.by_group & ~kUntyped;
  if (kind == 0) return object.root.value();
  doc::Value decoded = without_empty_values(object.root.value());
  struct_field(decoded, "metadata");
  if ((kind & kWithSpec) == 0) return decoded;
  if ((kind & (kNetworkPolicy | kServiceMonitor)) == 0) struct_field(decoded, "status");

  doc::Value& spec = struct_field(decoded, "spec");
  if (kind == kPod) {
    complete_pod_spec(spec);
  } else if (kind == kCronJob) {
    complete_pod_template(struct_field(struct_field(struct_field(spec, "jobTemplate"), "spec"), "template"));
  } else if (object.workload.found) {
    complete_pod_template(struct_field(spec, "template"));
  }
  if ((kind & (kDeployment | kDeploymentConfig)) != 0) struct_field(spec, "strategy");
  if ((kind & (kDaemonSet | kStatefulSet)) != 0) struct_field(spec, "updateStrategy");
  if (kind == kNetworkPolicy) struct_field(spec, "podSelector");
  if (kind == kVolumeClaim) struct_field(spec, "resources");
  if (kind == kServiceMonitor) {
    struct_field(spec, "selector");
    struct_field(spec, "namespaceSelector");
  }
  return decoded;
}

}  // namespace crosscheck::policy
