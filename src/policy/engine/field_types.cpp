#include "policy/engine/field_types.h"

#include <algorithm>

#include "base/text.h"
#include "policy/engine/rule_set.h"

namespace crosscheck::policy {
namespace {

enum class FieldType : std::uint8_t { kMap, kList, kString, kBoolean, kInteger, kIntegerOrString, kQuantity };

/// A field and those within it. The items of a list, and the entries of a free-form map, are named `*`.
struct Shape {
  std::string_view name;
  FieldType type = FieldType::kMap;
  std::vector<Shape> fields;

  const Shape* find(std::string_view key) const {
    const auto found = std::find_if(fields.begin(), fields.end(),
                                    [&](const Shape& field) { return field.name == key || field.name == "*"; });
    return found == fields.end() ? nullptr : &*found;
  }
};

using Shapes = std::vector<Shape>;

Shape list_shape(std::string_view name, Shape item) {
  item.name = "*";
  return {name, FieldType::kList, {std::move(item)}};
}

/// A map whose scalar fields are given by type, separated by spaces.
struct Scalars {
  std::string_view strings;
  std::string_view booleans;
  std::string_view integers;
  std::string_view integers_or_strings;
  std::string_view string_lists;
  std::string_view string_maps;
};

Shape map_shape(std::string_view name, const Scalars& scalars, Shapes fields = {}) {
  const auto each = [](std::string_view names) {
    return names.empty() ? std::vector<std::string_view>() : split(names, ' ');
  };
  for (const auto key : each(scalars.strings)) fields.push_back({key, FieldType::kString});
  for (const auto key : each(scalars.booleans)) fields.push_back({key, FieldType::kBoolean});
  for (const auto key : each(scalars.integers)) fields.push_back({key, FieldType::kInteger});
  for (const auto key : each(scalars.integers_or_strings)) fields.push_back({key, FieldType::kIntegerOrString});
  for (const auto key : each(scalars.string_lists)) fields.push_back(list_shape(key, {"", FieldType::kString}));
  for (const auto key : each(scalars.string_maps))
    fields.push_back({key, FieldType::kMap, {{"*", FieldType::kString}}});
  return {name, FieldType::kMap, std::move(fields)};
}

Shape maps_shape(std::string_view name, const Scalars& scalars, Shapes fields = {}) {
  return list_shape(name, map_shape("", scalars, std::move(fields)));
}

Shape metadata_shape() {
  return map_shape("metadata", {.strings = "name generateName namespace", .string_maps = "labels annotations"});
}

Shape selector_shape(std::string_view name) {
  return map_shape(name, {.string_maps = "matchLabels"},
                   {maps_shape("matchExpressions", {.strings = "key operator", .string_lists = "values"})});
}

Shape security_context_shape(const Scalars& scalars, Shape own) {
  return map_shape("securityContext", scalars,
                   {std::move(own), map_shape("seccompProfile", {.strings = "type"}),
                    map_shape("appArmorProfile", {.strings = "type"}),
                    map_shape("seLinuxOptions", {.strings = "user role type level"}),
                    map_shape("windowsOptions", {.booleans = "hostProcess"})});
}

Shape probe_shape(std::string_view name) {
  return map_shape(name,
                   {.integers = "initialDelaySeconds periodSeconds timeoutSeconds successThreshold failureThreshold"},
                   {map_shape("httpGet", {.strings = "path scheme", .integers_or_strings = "port"}),
                    map_shape("tcpSocket", {.integers_or_strings = "port"}), map_shape("grpc", {.integers = "port"}),
                    map_shape("exec", {.string_lists = "command"})});
}

Shape resources_shape() {
  const Shapes amounts = {{"*", FieldType::kQuantity}};
  return map_shape("resources", {}, {{"requests", FieldType::kMap, amounts}, {"limits", FieldType::kMap, amounts}});
}

Shape containers_shape(std::string_view name) {
  const Scalars reference{.strings = "name key", .booleans = "optional"};
  return maps_shape(
      name,
      {.strings = "name image imagePullPolicy workingDir", .booleans = "stdin tty", .string_lists = "command args"},
      {maps_shape("env", {.strings = "name value"},
                  {map_shape("valueFrom", {},
                             {map_shape("secretKeyRef", reference), map_shape("configMapKeyRef", reference)})}),
       maps_shape("envFrom", {}, {map_shape("secretRef", reference), map_shape("configMapRef", reference)}),
       maps_shape("ports", {.strings = "name protocol", .integers = "containerPort hostPort"}),
       maps_shape("volumeMounts", {.strings = "name mountPath subPath", .booleans = "readOnly"}), resources_shape(),
       probe_shape("livenessProbe"), probe_shape("readinessProbe"), probe_shape("startupProbe"),
       map_shape("lifecycle", {}, {map_shape("preStop", {})}),
       security_context_shape({.strings = "procMount",
                               .booleans = "privileged allowPrivilegeEscalation readOnlyRootFilesystem runAsNonRoot",
                               .integers = "runAsUser runAsGroup"},
                              map_shape("capabilities", {.string_lists = "add drop"}))});
}

Shape pod_spec_shape() {
  const Scalars term{.strings = "topologyKey", .string_lists = "namespaces"};
  const Shape anti_affinity =
      map_shape("podAntiAffinity", {},
                {maps_shape("requiredDuringSchedulingIgnoredDuringExecution", term, {selector_shape("labelSelector")}),
                 maps_shape("preferredDuringSchedulingIgnoredDuringExecution", {.integers = "weight"},
                            {map_shape("podAffinityTerm", term, {selector_shape("labelSelector")})})});
  return map_shape(
      "spec",
      {.strings = "serviceAccountName serviceAccount priorityClassName restartPolicy",
       .booleans = "hostPID hostIPC hostNetwork automountServiceAccountToken",
       .integers = "terminationGracePeriodSeconds activeDeadlineSeconds",
       .string_maps = "nodeSelector"},
      {containers_shape("containers"), containers_shape("initContainers"), containers_shape("ephemeralContainers"),
       security_context_shape({.booleans = "runAsNonRoot", .integers = "runAsUser runAsGroup fsGroup"},
                              maps_shape("sysctls", {.strings = "name value"})),
       maps_shape("volumes", {.strings = "name"},
                  {map_shape("hostPath", {.strings = "path"}),
                   map_shape("emptyDir", {}, {{"sizeLimit", FieldType::kQuantity}})}),
       map_shape("affinity", {}, {anti_affinity, map_shape("nodeAffinity", {})}),
       maps_shape("topologySpreadConstraints", {.strings = "topologyKey whenUnsatisfiable", .integers = "maxSkew"}),
       maps_shape("tolerations", {.strings = "key operator value effect"}),
       maps_shape("imagePullSecrets", {.strings = "name"}),
       map_shape("dnsConfig", {}, {maps_shape("options", {.strings = "name value"})}), resources_shape()});
}

struct KindShape {
  Kinds kinds;
  Shape shape;
};

/// A workload's pod spec is checked apart from the rest of it.
std::vector<KindShape> kind_shapes() {
  const Shape pod_template = map_shape("template", {}, {metadata_shape(), map_shape("spec", {})});
  const Shape job = map_shape("spec", {.integers = "ttlSecondsAfterFinished backoffLimit parallelism completions"},
                              {selector_shape("selector"), pod_template});
  const auto strategy = [](std::string_view name) {
    return map_shape(name, {.strings = "type"},
                     {map_shape("rollingUpdate", {.integers_or_strings = "maxSurge maxUnavailable"})});
  };
  const auto with_spec = [](const Scalars& scalars, Shapes fields = {}) {
    return map_shape("", {}, {map_shape("spec", scalars, std::move(fields))});
  };
  const Shapes peers = {selector_shape("podSelector"), selector_shape("namespaceSelector")};
  return {
      {kPod, with_spec({})},
      {kDeployment | kReplicaSet,
       with_spec({.integers = "replicas"}, {selector_shape("selector"), pod_template, strategy("strategy")})},
      {kStatefulSet,
       with_spec({.integers = "replicas"}, {selector_shape("selector"), pod_template, strategy("updateStrategy")})},
      {kDaemonSet, with_spec({}, {selector_shape("selector"), pod_template, strategy("updateStrategy")})},
      {kReplicationController | kDeploymentConfig,
       with_spec({.integers = "replicas", .string_maps = "selector"}, {pod_template})},
      {kJob, map_shape("", {}, {job})},
      {kCronJob, with_spec({.strings = "schedule concurrencyPolicy", .integers = "startingDeadlineSeconds"},
                           {map_shape("jobTemplate", {}, {job})})},
      {kService,
       with_spec({.strings = "type", .string_maps = "selector"},
                 {maps_shape("ports",
                             {.strings = "name", .integers = "port nodePort", .integers_or_strings = "targetPort"})})},
      {kIngress, with_spec({}, {maps_shape("tls", {}), maps_shape("rules", {.strings = "host"})})},
      {kNetworkPolicy,
       with_spec({.string_lists = "policyTypes"},
                 {selector_shape("podSelector"), maps_shape("ingress", {}, {maps_shape("from", {}, peers)}),
                  maps_shape("egress", {}, {maps_shape("to", {}, peers)})})},
      {kDisruptionBudget,
       with_spec({.integers_or_strings = "minAvailable maxUnavailable"}, {selector_shape("selector")})},
      {kAutoscaler, with_spec({.integers = "minReplicas maxReplicas"},
                              {map_shape("scaleTargetRef", {.strings = "apiVersion kind name"})})},
      {kRoles, map_shape("", {}, {maps_shape("rules", {.string_lists = "apiGroups resources verbs"})})},
      {kBindings, map_shape("", {},
                            {map_shape("roleRef", {.strings = "apiGroup kind name"}),
                             maps_shape("subjects", {.strings = "kind name"})})},
      {kServiceAccount, map_shape("", {.booleans = "automountServiceAccountToken"})},
      {kConfigMap, map_shape("", {.string_maps = "data"})},
  };
}

/// What the field should have been, or nothing if it is that. A null is as good as no value.
std::string_view unmet_type(const Node& field, FieldType type) {
  if (!field.is_set()) return {};
  switch (type) {
    case FieldType::kMap:
      return field.is_map() ? "" : "a map";
    case FieldType::kList:
      return field.is_list() ? "" : "a list";
    case FieldType::kString:
      return field.is_string() ? "" : "a string";
    case FieldType::kBoolean:
      return field.value().is_bool() ? "" : "true or false";
    case FieldType::kInteger:
      return field.is_integer() ? "" : "an integer";
    case FieldType::kIntegerOrString:
      return field.is_integer() || field.is_string() ? "" : "an integer or a string";
    case FieldType::kQuantity:
      return field.quantity() ? "" : "a quantity";
  }
  return {};
}

report::Conversion conversion_for(const Node& field, FieldType type) {
  using enum report::Conversion;
  if (type == FieldType::kString && !field.is_map() && !field.is_list()) return kToString;
  if (type == FieldType::kInteger && parse_int(field.text())) return kToInteger;
  return type == FieldType::kBoolean && field.is_one_of({"true", "false"}) ? kToBoolean : kNone;
}

std::string_view advice_for(const Node& field, FieldType type) {
  if (type == FieldType::kQuantity) return "Write a number with a unit such as `m`, `Mi`, `Gi`, `M` or `G`.";
  if (conversion_for(field, type) == report::Conversion::kNone) return "";
  return type == FieldType::kString ? "Put the value in quotes." : "Remove the quotes.";
}

void check_shape(const Node& field, const Shape& shape, const Object& object, InvalidFields& found) {
  if (const std::string_view wanted = unmet_type(field, shape.type); !wanted.empty()) {
    const bool is_quantity = shape.type == FieldType::kQuantity;
    (is_quantity ? found.bad_quantity : found.wrong_type) = true;
    const std::string path = doc::to_string(field.path());
    const std::string_view kind = doc::kind_name(field.value().kind());
    const std::string given =
        is_quantity && field.is_string() ? field.shown() : fmt::format("{} {}", kind == "integer" ? "an" : "a", kind);
    report::Finding& finding = found.findings.emplace_back(
        report::Finding{.rules = {kInvalidFieldRule},
                        .message = fmt::format("`{}` must be {}, not {}", path, wanted, given),
                        .fix = std::string(advice_for(field, shape.type)),
                        .object = report::ObjectRef::of(object.root.value()),
                        .path = path,
                        .concern = "invalid-value",
                        .conversion = conversion_for(field, shape.type)});
    report::point_at(finding, field.value());
    return;
  }
  if (shape.fields.empty()) return;
  for (std::size_t i = 0; i < field.size(); ++i) {
    const Shape* inner = field.is_list() ? &shape.fields.front() : shape.find(field.value().entries()[i].key);
    if (inner != nullptr) check_shape(field.child(i), *inner, object, found);
  }
}

}  // namespace

InvalidFields find_invalid_fields(const Object& object, bool quirks) {
  static const Shape kMetadata = metadata_shape();
  InvalidFields found;
  if (object.kind.empty()) return found;
  Trail trail;
  const Node root(object.root.value(), trail);
  check_shape(root["metadata"], kMetadata, object, found);
  if (object.match.by_group != 0) {
    static const std::vector<KindShape> kKindShapes = kind_shapes();
    for (const KindShape& known : kKindShapes) {
      if ((known.kinds & object.match.by_group) != 0) check_shape(root, known.shape, object, found);
    }
  }
  const Workload workload = workload_for(Tool::kPolaris, quirks, object, root);
  // A custom resource's own `spec.containers` need not be Kubernetes' containers.
  const bool has_pods = (object.match.by_group & kBuiltInWorkloads) != 0 || workload.pod_template.key() == "template";
  if (workload.spec.is_map() && (has_pods || quirks)) {
    static const Shape kPodSpec = pod_spec_shape();
    const std::size_t before = found.findings.size();
    check_shape(workload.spec, kPodSpec, object, found);
    found.stops_polaris = found.findings.size() > before;
  }
  return found;
}

}  // namespace crosscheck::policy
