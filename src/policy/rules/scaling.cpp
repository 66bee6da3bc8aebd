#include "base/text.h"
#include "doc/object.h"
#include "policy/engine/labels.h"
#include "policy/rules/counts.h"
#include "policy/rules/examples.h"
#include "policy/rules/table.h"

namespace crosscheck::policy {
namespace {

void may_run_one_replica(Context& c, const Node& root) {
  const Node replicas = root.at("spec.replicas");
  if (!replicas.is_set()) {
    c.fail(replicas, "`replicas` is not set, and defaults to 1");
  } else if (replicas.integer() < 2) {
    c.fail(replicas, "`replicas` is {}", replicas.shown());
  }
}

void asks_for_one_replica(Context& c, const Node& root) {
  const Node replicas = root.at("spec.replicas");
  if (replicas.is_below(2)) c.fail(replicas, "`replicas` is {}", replicas.shown());
}

Check make_replicas_check(Parameters& parameters) {
  return [minimum = parameters.integer("minReplicas").value_or(0)](Context& c, const Node& root) {
    const std::optional<std::int64_t> replicas = replicas_of(c.object);
    if (replicas && *replicas < minimum) {
      c.fail(root.at("spec.replicas"), "`replicas` is {}, below {}", *replicas, minimum).fix =
          fmt::format("Set `replicas` to {} or more.", minimum);
    }
  };
}

void may_scale_to_one(Context& c, const Node& root) {
  const Node minimum = root.at("spec.minReplicas");
  if (c.quirks ? minimum.exists() && minimum.integer() < 2 : minimum.integer(1) < 2) {
    c.fail(minimum, "the autoscaler may go down to {}", minimum.integer(1));
  }
}

Check make_autoscaler_minimum_check(Parameters& parameters) {
  return [wanted = parameters.integer("minReplicas").value_or(0)](Context& c, const Node& root) {
    if (!c.is(kAutoscaler | kScaledObject) || minimum_replicas_of(c.object) >= wanted) return;
    c.fail(root.at(c.is(kAutoscaler) ? "spec.minReplicas" : "spec.minReplicaCount"), "the autoscaler may go down to {}",
           minimum_replicas_of(c.object))
        .fix = fmt::format("Set the minimum to {} or more.", wanted);
  };
}

Check lacks_autoscaler_bound(std::string_view key) {
  return [key](Context& c, const Node& root) {
    const Node spec = root["spec"];
    if (spec.is_map() && c.lacks(spec[key])) c.fail(spec[key], "the autoscaler has no `{}`", key);
  };
}

void cannot_scale(Context& c, const Node& root) {
  if (!root["spec"].exists()) return;
  const Node minimum = root.at("spec.minReplicas");
  const Node maximum = root.at("spec.maxReplicas");
  if (maximum.integer() < 1) {
    c.fail(maximum, "the autoscaler has no `maxReplicas` of 1 or more");
  } else if (minimum.exists() && minimum.integer() < 1) {
    c.fail(minimum, "`minReplicas` is {}", minimum.shown()).as("autoscaler-minimum");
  } else if (minimum.exists() && maximum.integer() <= minimum.integer()) {
    c.fail(maximum, "`maxReplicas` is not above `minReplicas`, so nothing can scale");
  }
}

void scales_nothing(Context& c, const Node& root) {
  if (!c.is(kAutoscaler)) return;
  const Node target = root.at("spec.scaleTargetRef");
  const std::string_view api_version = target["apiVersion"].text();
  const auto is_target = [&](const Object& other) {
    return other.kind == target["kind"].text() && other.name == target["name"].text();
  };
  bool found = false;
  if (c.quirks) {
    found = c.inventory->named(kWorkload, {}, target["name"].text()).any([&](const Object& other) {
      return is_target(other) &&
             api_version == fmt::format("{}/{}", doc::group_of(other.api_version), doc::version_of(other.api_version));
    });
  } else {
    found = c.inventory->named(kAnyKind, c.namespaces(), target["name"].text()).any([&](const Object& other) {
      return is_target(other) && doc::group_of(other.api_version) == doc::group_of(api_version);
    });
  }
  if (!found) c.fail(target, "there is no {} named {}", target["kind"].text(), target["name"].shown());
}

void selects_other_pods(Context& c, const Node& root) {
  constexpr Kinds kWithSelector = kDeployment | kDaemonSet | kStatefulSet | kReplicaSet | kJobs | kDeploymentConfig;
  if ((c.object.match.by_group & kWithSelector) == 0) return;
  const Node selector = pod_selector_of(c.object, root);
  const bool plain = c.object.match.by_group == kDeploymentConfig;
  if (plain ? selector.size() == 0 : is_empty_selector(selector)) {
    if ((c.object.match.by_group & kJobs) == 0) c.fail(selector, "the workload has no selector");
  } else if (plain ? !are_valid_labels(selector) : !is_valid_selector(selector)) {
    if (c.workload.found) c.fail(selector, "the selector is not valid");
  } else if (c.workload.found && !(plain ? has_labels(c.pod_labels(), selector) : selects(selector, c.pod_labels()))) {
    c.fail(selector, "the selector does not match the labels of the pod template");
  }
}

/// The range that a rolling update's `maxSurge` or `maxUnavailable` must lie in.
struct UpdateBounds {
  std::optional<PodCount> lowest;
  std::optional<PodCount> highest;

  bool given() const { return lowest || highest; }

  bool allow(const Node& field) const {
    const std::optional<PodCount> actual = PodCount::of(field);
    if (!actual) return !given();
    return (!lowest || (lowest->percent == actual->percent && actual->number >= lowest->number)) &&
           (!highest || (highest->percent == actual->percent && actual->number <= highest->number));
  }
};

std::optional<PodCount> update_bound(Parameters& parameters, std::string_view name) {
  const std::string text = parameters.text(name);
  if (text.empty()) return std::nullopt;
  const std::optional<PodCount> count = PodCount::parse(text);
  if (!count || count->number < 0 || (count->percent && count->number > 100)) {
    parameters.reject(name, "must be a count or a percentage");
  }
  return count;
}

Check make_update_check(Parameters& parameters) {
  parameters.require("strategyTypeRegex");
  const Pattern allowed(parameters.text("strategyTypeRegex"), parameters.origin_of("strategyTypeRegex"));
  const UpdateBounds unavailable{update_bound(parameters, "minPodsUnavailable"),
                                 update_bound(parameters, "maxPodsUnavailable")};
  const UpdateBounds surge{update_bound(parameters, "minSurge"), update_bound(parameters, "maxSurge")};
  return [=](Context& c, const Node& root) {
    const Kinds kind = c.object.match.by_group;
    if ((kind & (kDeployment | kDaemonSet | kStatefulSet | kDeploymentConfig)) == 0) return;
    const bool openshift = kind == kDeploymentConfig;
    const Node strategy = root["spec"][kind == kDeployment || openshift ? "strategy" : "updateStrategy"];
    std::string_view type = strategy["type"].text();
    if (type.empty()) type = openshift ? "Rolling" : "RollingUpdate";
    if (!allowed.matches(type)) c.fail(strategy["type"], "the update strategy is {}", type);

    const Node rolling = strategy[openshift ? "rollingParams" : "rollingUpdate"];
    if (!rolling.is_set()) {
      if (has_substring(allowed.source(), "Rolling") && (unavailable.given() || surge.given())) {
        c.fail(rolling, "the rolling update has no settings");
      }
      return;
    }
    const auto check = [&](const UpdateBounds& bounds, const Node& field) {
      if (!bounds.allow(field)) c.fail(field, "`{}` is {}, outside the allowed range", field.key(), field.shown());
    };
    check(unavailable, rolling["maxUnavailable"]);
    if (kind != kStatefulSet) check(surge, rolling["maxSurge"]);
  };
}

std::string example_autoscaler(std::string_view target, std::string_view bounds) {
  return example_object(
      "autoscaling/v2", "HorizontalPodAutoscaler", "web",
      fmt::format("spec:\n  scaleTargetRef: {{apiVersion: apps/v1, kind: Deployment, name: {}}}\n  {}", target,
                  bounds));
}

void add_autoscaler_rules(RuleTable& table) {
  const std::string good = example_autoscaler("web", "minReplicas: 3\n  maxReplicas: 9");
  table.add_template("hpa-minimum-replicas", objects(kAutoscaler), make_autoscaler_minimum_check);
  table.add({"autoscaler-minimum", "Autoscalers keep several replicas",
             "`minReplicas` defaults to 1, so in quiet hours the loss of one pod is an outage.",
             "Set `minReplicas` to 2 or more.", Frame::kDocuments, example_autoscaler("web", "maxReplicas: 9"), good},
            {polaris("hpaMinAvailability", kWarning, objects(kAutoscaler), may_scale_to_one),
             kube_linter_from("hpa-minimum-three-replicas", kOff, "hpa-minimum-replicas", "{minReplicas: 3}"),
             datree("HPA_MISSING_MINREPLICAS_KEY", kOff, objects(kAutoscaler), lacks_autoscaler_bound("minReplicas"),
                    "Any value passes.")});
  table.add(
      {"autoscaler-maximum", "Autoscalers have room to scale",
       "An autoscaler whose maximum is missing, or no higher than its minimum, does nothing.",
       "Set `maxReplicas` above `minReplicas`.", Frame::kDocuments, example_autoscaler("web", "minReplicas: 3"), good},
      {polaris("hpaMaxAvailability", kWarning, objects(kAutoscaler), cannot_scale),
       datree("HPA_MISSING_MAXREPLICAS_KEY", kOff, objects(kAutoscaler), lacks_autoscaler_bound("maxReplicas"),
              "Any value passes.")});
  table.add({"autoscaler-target", "An autoscaler's target exists",
             "An autoscaler with a misspelt target is accepted, and scales nothing.",
             "Correct `scaleTargetRef`, or add the workload to the input.", Frame::kDocuments,
             example_stream(example_deployment(), example_autoscaler("wbe", "maxReplicas: 9")),
             example_stream(example_deployment(), example_autoscaler("web", "maxReplicas: 9"))},
            {kube_linter("dangling-horizontalpodautoscaler", kOff, objects(kAutoscaler), scales_nothing)});
}

}  // namespace

void add_scaling_rules(RuleTable& table) {
  table.start_topic("Replicas and updates");
  table.add_template("minimum-replicas", objects(kDeploymentLike), make_replicas_check);
  table.add({"replicas", "Workloads run several replicas",
             "With one replica, every node drain, eviction or crash is an outage.", "Set `replicas` to 2 or more.",
             Frame::kDeploymentSpec, "replicas: 1", "replicas: 3"},
            {polaris("deploymentMissingReplicas", kWarning, objects(kDeployment), may_run_one_replica,
                     "Fails if `replicas` is unset, even under an autoscaler."),
             kube_linter_from("minimum-three-replicas", kOff, "minimum-replicas", "{minReplicas: 3}"),
             datree("DEPLOYMENT_INCORRECT_REPLICAS_VALUE", kOn, objects(kDeployment), asks_for_one_replica,
                    "Passes if `replicas` is unset.")});
  add_autoscaler_rules(table);
  const std::string pods = "\ntemplate:\n  metadata:\n    labels: {app: web}";
  table.add({"selector", "A workload selects its own pods",
             "The API server rejects a selector that does not match the pod template.",
             "Give the selector and the pod template the same labels.", Frame::kDeploymentSpec,
             "selector:\n  matchLabels: {app: api}" + pods, "selector:\n  matchLabels: {app: web}" + pods},
            {kube_linter("mismatching-selector", kOn, objects(kDeploymentLike), selects_other_pods)});
  table.add_template("update-configuration", objects(kDeploymentLike), make_update_check);
  table.add({"update-strategy", "Workloads are updated a few pods at a time",
             "`Recreate` stops every pod before it starts a new one, and `OnDelete` leaves old ones running.",
             "Use the `RollingUpdate` strategy.", Frame::kDeploymentSpec, "strategy: {type: Recreate}",
             "strategy: {type: RollingUpdate}"},
            {kube_linter_from("no-rolling-update-strategy", kOff, "update-configuration",
                              "{strategyTypeRegex: '^(RollingUpdate|Rolling)$'}")});
}

}  // namespace crosscheck::policy
