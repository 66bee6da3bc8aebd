#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "policy/engine/labels.h"
#include "policy/rules/examples.h"
#include "policy/rules/table.h"

namespace crosscheck::policy {
namespace {

constexpr std::string_view kInstanceLabel = "app.kubernetes.io/instance";

/// The JSON Schema format `hostname`, as Datree's validator has it.
bool is_host_name(std::string_view text) {
  constexpr std::size_t kMaxLength = 253;
  constexpr std::size_t kMaxPartLength = 63;
  if (text.ends_with('.')) text.remove_suffix(1);
  const std::vector<std::string_view> parts = split(text, '.');
  const auto is_allowed = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '-'; };
  return text.size() <= kMaxLength && !text.starts_with('-') &&
         std::all_of(parts.begin(), parts.end(), [&](std::string_view part) {
           return !part.empty() && part.size() <= kMaxPartLength && !part.ends_with('-') &&
                  std::all_of(part.begin(), part.end(), is_allowed);
         });
}

/// For `required-label`, `required-annotation` and `forbidden-annotation`.
Check make_entry_check(Parameters& parameters, std::string_view map_key, bool required) {
  parameters.require("key");
  return [=, key = parameters.matcher("key"), value = parameters.matcher("value")](Context& c, const Node& root) {
    const Node map = root["metadata"][map_key];
    for (const Node entry : map.entries()) {
      if (!key.matches(entry.key()) || !value.matches(entry.text())) continue;
      if (!required) c.fail(entry, "`{}` may not be set so in `{}`", entry.key(), map_key);
      return;
    }
    if (required) {
      c.fail(map, "`{}` has no key that matches `{}`{}", map_key, key.source(),
             value.source().empty() ? "" : " with a suitable value");
    }
  };
}

/// Upstream lets an object with no labels at all pass one of its two rules.
Check lacks_label(std::string_view key, bool unlabelled_passes_upstream) {
  return [=](Context& c, const Node& root) {
    const Node labels = root.at("metadata.labels");
    if (c.quirks && unlabelled_passes_upstream && !labels.exists()) return;
    if (c.lacks(labels[key])) c.fail(labels, "there is no label `{}`", key);
  };
}

void has_other_instance(Context& c, const Node& root) {
  const Node instance = root.at("metadata.labels")[kInstanceLabel];
  if (!instance.is_set()) {
    c.fail(instance, "there is no label `{}`", kInstanceLabel);
  } else if (instance.text() != c.object.name && (c.quirks || !c.object.name.empty())) {
    c.fail(instance, "the label `{}` is {}, not the object's name", kInstanceLabel, instance.shown());
  }
}

void has_bad_label_value(Context& c, const Node& root) {
  for (const Node label : root.at("metadata.labels").entries()) {
    if (label.is_string() && !(c.quirks ? is_host_name(label.text()) : is_label_value(label.text()))) {
      c.fail(label, "{} is not a valid label value", label.shown());
    }
  }
}

void is_in_default_namespace(Context& c, const Node& root) {
  const Node name = root.at("metadata.namespace");
  if (name.text() == "default") c.fail(name, "the object is in the `default` namespace");
}

void lacks_own_namespace(Context& c, const Node& root) {
  const Node name = root.at("metadata.namespace");
  if (name.text().empty()) {
    c.fail(name, "the object has no namespace");
  } else if (equal_ignoring_case(name.text(), "default")) {
    c.fail(name, "the object is in the `default` namespace");
  }
}

void lacks_usable_name(Context& c, const Node& root) {
  if (!root["kind"].exists() || c.object.kind == "Kustomization") return;
  const bool any_text = c.is(c.quirks ? kClusterRole | kClusterRoleBinding : kRoles | kBindings);
  const Node name = root.at("metadata.name");
  const Node prefix = root.at("metadata.generateName");
  // The server completes a prefix with letters and digits.
  const std::string completed = std::string(prefix.text()) + (c.quirks || prefix.text().empty() ? "" : "x");
  if (name.is_string() && (any_text || is_host_name(name.text()))) return;
  if (prefix.is_string() && (any_text || is_host_name(completed))) return;
  if (name.is_set()) {
    c.fail(name, "{} is not a valid name", name.shown());
  } else {
    c.fail(name, "the object has no usable name");
  }
}

void is_bare_pod(Context& c, const Node& root) {
  if (root["kind"].exists()) c.fail(root["kind"], "the Pod has no controller");
}

/// Whether `place` comes before `start` in one text, as what an alias or a merge key brings in does.
bool is_written_before(Origin place, Origin start) { return place.file == start.file && place.offset < start.offset; }

void check_key_order(Context& c, const Node& node, bool recursive) {
  const Origin start = node.value().origin();
  if (is_written_before(start, node.value().slot())) return;
  std::optional<std::string_view> previous;
  bool reported = false;
  for (std::size_t i = 0; i < node.size(); ++i) {
    const Node child = node.child(i);
    if (is_written_before(child.value().slot(), start)) continue;
    if (node.is_map() && !reported && previous && child.key() < *previous) {
      c.fail(child, "`{}` comes after `{}`", child.key(), *previous);
      reported = true;
    }
    previous = child.key();
    if (recursive) check_key_order(c, child, recursive);
  }
}

Check make_claim_annotation_check(Parameters& parameters) {
  parameters.require("annotation");
  return [key = parameters.text("annotation")](Context& c, const Node& root) {
    if (!c.is(kStatefulSet)) return;
    for (const Node claim : root.at("spec.volumeClaimTemplates").items()) {
      const Node annotation = claim.at("metadata.annotations")[key];
      if (annotation.text().empty()) c.fail(annotation, "the volume claim template lacks the annotation `{}`", key);
    }
  };
}

std::string example_metadata(std::string_view lines) {
  return fmt::format("apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n  {}", lines);
}

void add_label_rules(RuleTable& table) {
  table.add_template("required-label", objects(kAnyKind),
                     [](Parameters& parameters) { return make_entry_check(parameters, "labels", true); });
  table.add_template("required-annotation", objects(kAnyKind),
                     [](Parameters& parameters) { return make_entry_check(parameters, "annotations", true); });
  table.add_template("forbidden-annotation", objects(kAnyKind),
                     [](Parameters& parameters) { return make_entry_check(parameters, "annotations", false); });
  table.add_template("statefulset-volumeclaimtemplate-annotation", objects(kDeploymentLike),
                     make_claim_annotation_check);
  const std::string plain = example_metadata("labels: {app: web}");
  table.add({"instance-label", "The instance label is the workload's name",
             "Tools group objects by `app.kubernetes.io/instance`, and expect it to name them.",
             "Set the label `app.kubernetes.io/instance` to the object's name.", Frame::kDocuments,
             example_metadata("labels: {app.kubernetes.io/instance: shop}"),
             example_metadata("labels: {app.kubernetes.io/instance: web}")},
            {polaris("metadataAndInstanceMismatched", kWarning, objects(kWorkload), has_other_instance)});
  table.add({"label-value", "Label values are valid",
             "A value has at most 63 letters, digits, dashes, dots and underscores, and begins and ends with a letter "
             "or digit. The API server rejects others.",
             "Change the value, or move it to an annotation.", Frame::kDocuments,
             example_metadata("labels: {branch: feature/login}"), example_metadata("labels: {branch: feature-login}")},
            {datree("WORKLOAD_INVALID_LABELS_VALUE", kOn, objects(kStandardWorkloads), has_bad_label_value)});
  table.add(
      {"owner-label", "Workloads name their owner", "When one misbehaves, someone has to be asked about it.",
       "Add the label `owner`.", Frame::kDocuments, plain, example_metadata("labels: {app: web, owner: payments}")},
      {kube_linter_from("required-label-owner", kOff, "required-label", "{key: owner}", kDeploymentLike),
       datree("WORKLOAD_MISSING_LABEL_OWNER_VALUE", kOff, objects(kStandardWorkloads), lacks_label("owner", true))});
  table.add({"environment-label", "Deployments name their environment",
             "Queries, costs and alerts can then tell production from the rest.", "Add the label `env`.",
             Frame::kDocuments, plain, example_metadata("labels: {app: web, env: production}")},
            {datree("DEPLOYMENT_MISSING_LABEL_ENV_VALUE", kOff, objects(kDeployment), lacks_label("env", false))});
  table.add({"email-annotation", "Workloads give an address to write to",
             "When one misbehaves, someone has to be told.", "Add the annotation `email`.", Frame::kDocuments, plain,
             example_metadata("annotations: {email: payments@example.com}")},
            {kube_linter_from("required-annotation-email", kOff, "required-annotation",
                              R"({key: email, value: '[\w.+-]+@[a-zA-Z0-9-]+\.[a-zA-Z0-9.-]+'})", kDeploymentLike)});
}

}  // namespace

void add_metadata_rules(RuleTable& table) {
  table.start_topic("Names, labels and layout");
  add_label_rules(table);
  table.add({"default-namespace", "Workloads are not in the `default` namespace",
             "Quotas, roles and network policies apply by namespace, and everything forgotten lands in that one.",
             "Set `metadata.namespace` to one of the application's own.", Frame::kDocuments,
             example_metadata("namespace: default"), example_metadata("namespace: shop")},
            {kube_linter("use-namespace", kOff, objects(kDeploymentLike | kService), lacks_own_namespace,
                         "Also fails if there is no namespace."),
             datree("WORKLOAD_INCORRECT_NAMESPACE_VALUE_DEFAULT", kOn, objects(kStandardWorkloads),
                    is_in_default_namespace)});
  table.add({"name", "Objects have a valid name", "Most kinds take only names that would do as host names.",
             "Set `metadata.name` to letters, digits, dashes and dots.", Frame::kDocuments,
             example_object("v1", "ConfigMap", "web_settings"), example_object("v1", "ConfigMap", "web-settings")},
            {datree("RESOURCE_MISSING_NAME", kOff, objects(kAnyKind), lacks_usable_name)});
  table.add({"bare-pod", "Pods are made by a controller", "Nothing replaces a bare Pod when its node goes away.",
             "Use a Deployment, a StatefulSet or a Job.", Frame::kDocuments, example_object("v1", "Pod", "web"),
             example_object("apps/v1", "Deployment", "web")},
            {datree("K8S_INCORRECT_KIND_VALUE_POD", kOff, objects(kPod), is_bare_pod)});
  table.add_template("sorted-keys", objects(kAnyKind), [](Parameters& parameters) -> Check {
    return [recursive = parameters.flag("recursive")](Context& c, const Node& root) {
      check_key_order(c, root, recursive);
    };
  });
  table.add({"key-order", "Keys are in alphabetical order",
             "With one fixed order, files are easier to compare and merges conflict less.", "Sort the map's keys.",
             Frame::kDocuments, "kind: Namespace\napiVersion: v1\nmetadata: {name: shop}",
             example_object("v1", "Namespace", "shop")},
            {kube_linter_from("sorted-keys", kOff, "sorted-keys", "{recursive: true}")});
}

}  // namespace crosscheck::policy
