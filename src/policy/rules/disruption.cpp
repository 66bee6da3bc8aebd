#include "policy/engine/labels.h"
#include "policy/rules/counts.h"
#include "policy/rules/examples.h"
#include "policy/rules/shared_labels.h"
#include "policy/rules/table.h"

namespace crosscheck::policy {
namespace {

/// In policy/v1 an empty selector covers the whole namespace; in v1beta1, like a missing one, nothing.
bool budget_covers(const Object& budget, const Node& pod_labels) {
  const Node selector = budget.root.at("spec.selector");
  if (!selector.is_set() || (budget.api_version == "policy/v1beta1" && is_empty_selector(selector))) return false;
  return selects(selector, pod_labels);
}

const Object* covering_budget(const Context& c) {
  const Node labels = c.pod_labels();
  return c.inventory->maybe_selecting(kDisruptionBudget, c.namespaces(), labels).first([&](const Object& budget) {
    return budget_covers(budget, labels);
  });
}

bool has_budget_for_polaris(const Context& c) {
  const Node labels = c.root.at("spec.template.metadata.labels");
  const auto has_no_spec = [](const Object& budget) { return !budget.root["spec"].exists(); };
  const auto shares_a_label = [&](const Object& budget) {
    return labels_shared_for_polaris(labels, budget.root.at("spec.selector.matchLabels")) > 0;
  };
  return labels.size() > 0 &&
         (c.inventory->sharing_a_label(kDisruptionBudget, c.namespaces(), labels).any(shares_a_label) ||
          c.inventory->irregular(kDisruptionBudget, c.namespaces()).any(has_no_spec));
}

void has_no_budget(Context& c, const Node&) {
  if (c.quirks ? !has_budget_for_polaris(c) : covering_budget(c) == nullptr) {
    c.fail(c.pod_labels(), "no PodDisruptionBudget selects these pods");
  }
}

void forbids_disruption(Context& c, const Node& root) {
  const Node spec = root["spec"];
  const Node unavailable = spec["maxUnavailable"];
  if (!spec.is_map()) {
    c.fail(spec, "the budget has no `spec`");
  } else if (spec["minAvailable"].text() == "100%") {
    c.fail(spec["minAvailable"], "`minAvailable` is 100%, so no pod may ever be evicted");
  } else if (unavailable.integer(-1) == 0 || unavailable.text() == "0%") {
    c.fail(unavailable, "`maxUnavailable` is 0, so no pod may ever be evicted");
  }
}

void allows_none_unavailable(Context& c, const Node& root) {
  const Node unavailable = root.at("spec.maxUnavailable");
  if (!c.is(kDisruptionBudget) || !unavailable.is_set()) return;
  const std::optional<PodCount> count = PodCount::of(unavailable);
  if (!count) {
    c.fail(unavailable, "`maxUnavailable` is {}, neither a number nor a percentage", unavailable.shown());
  } else if (count->number == 0) {
    c.fail(unavailable, "`maxUnavailable` is 0, so no pod may ever be evicted");
  }
}

void budget_exceeds_autoscaler(Context& c, const Node&) {
  const Namespaces namespaces = c.quirks ? Namespaces() : c.namespaces();
  const Object* budget =
      c.quirks ? c.inventory->sharing_a_label(kDisruptionBudget, namespaces, c.pod_labels()).first([](const Object&) {
        return true;
      })
               : covering_budget(c);
  const Object* autoscaler = c.inventory->scaling(namespaces, c.object.name).first([](const Object& one) {
    return one.match.by_name == kAutoscaler && one.root.at("spec.scaleTargetRef.kind").text() == "Deployment";
  });
  if (budget == nullptr || autoscaler == nullptr) return;
  const Node available = budget->root.at("spec.minAvailable");
  const Node minimum = autoscaler->root.at("spec.minReplicas");
  const std::optional<PodCount> needed = PodCount::of(available);
  if (!needed || (c.quirks && !minimum.is_set()) || needed->out_of(minimum.integer(1)) <= minimum.integer(1)) return;
  c.fail(c.root.at("spec.replicas"), "the budget needs {} pods, but the autoscaler may go down to {}",
         needed->out_of(minimum.integer(1)), minimum.integer(1))
      .see(available, "the budget")
      .see(minimum, "the autoscaler");
}

/// kube-linter compares a budget's selector with each workload's own selector, not with its pods.
Objects budgeted_workloads(const Context& c, const Node& selector) {
  const Node wanted = selector["matchLabels"];
  Objects found = (c.quirks ? c.inventory->maybe_selected_by(c.namespaces(), wanted)
                            : c.inventory->maybe_labelled(kWorkload, c.namespaces(), wanted))
                      .all();
  std::erase_if(found, [&](const Object* workload) {
    if (!c.quirks) return !replicas_of(*workload) || !budget_covers(c.object, workload->workload.metadata["labels"]);
    const Kinds kinds = workload->kinds_for(c.tool);
    return (kinds & kDeploymentLike) == 0 || (kinds & (kPod | kReplicationController)) != 0 ||
           !selects(selector, selector_labels_of(*workload, workload->root));
  });
  return found;
}

std::int64_t fewest_replicas(const Context& c, const Object& workload) {
  const std::int64_t replicas = replicas_of(workload).value_or(0);
  if (replicas != 1) return replicas;
  const Objects autoscalers = c.inventory->scaling(c.namespaces(), workload.name).all();
  return autoscalers.empty() ? replicas : minimum_replicas_of(*autoscalers.back());
}

void needs_every_replica(Context& c, const Node& root) {
  const Node available = root.at("spec.minAvailable");
  const Node selector = root.at("spec.selector");
  if (!c.is(kDisruptionBudget) || !available.is_set()) return;
  const std::optional<PodCount> needed =
      available.is_string() ? PodCount::parse(available.text()) : PodCount::of(available);
  if (!needed) {
    c.fail(available, "`minAvailable` is {}, neither a number nor a percentage", available.shown());
  } else if (needed->percent && needed->number == 100) {
    c.fail(available, "`minAvailable` is 100%, so no pod may ever be evicted").as("budget-zero");
  } else if (!selector.is_set() || !is_valid_selector(selector)) {
    c.fail(selector, "the budget has no valid selector").fix = "Select the pods with `selector.matchLabels`.";
  } else if (c.quirks && !c.inventory->irregular(kWorkload, c.namespaces()).empty()) {
    c.fail(selector, "kube-linter cannot read the selector of a workload in this namespace");
  } else {
    for (const Object* workload : budgeted_workloads(c, selector)) {
      const std::int64_t replicas = fewest_replicas(c, *workload);
      if (replicas > needed->out_of(replicas)) continue;
      c.fail(available, "the budget needs {} pods and {}/{} may have only {}, so none can be evicted",
             needed->out_of(replicas), workload->kind, workload->name, replicas)
          .see(workload->root.at("spec.replicas"), "its replicas");
    }
  }
}

void lacks_eviction_policy(Context& c, const Node& root) {
  const Node policy = root.at("spec.unhealthyPodEvictionPolicy");
  if (c.is(kDisruptionBudget) && !policy.is_set()) c.fail(policy, "the budget does not say if unhealthy pods may go");
}

std::string example_budget(std::string_view setting, std::string_view app = "web") {
  return example_object("policy/v1", "PodDisruptionBudget", "web",
                        fmt::format("spec:\n  selector:\n    matchLabels: {{app: {}}}\n  {}", app, setting));
}

}  // namespace

void add_disruption_rules(RuleTable& table) {
  table.start_topic("Disruption budgets");
  table.add({"budget", "Deployments have a disruption budget",
             "Without one, draining nodes for an upgrade may evict every replica at once.",
             "Add a PodDisruptionBudget that selects the pods.", Frame::kDocuments,
             example_stream(example_deployment(), example_budget("maxUnavailable: 1", "api")),
             example_stream(example_deployment(), example_budget("maxUnavailable: 1"))},
            {polaris("missingPodDisruptionBudget", kWarning, objects(kDeployment), has_no_budget)});
  table.add({"budget-zero", "Budgets allow some disruption",
             "A budget that allows no eviction stops every drain of the nodes that its pods run on.",
             "Set `maxUnavailable` to 1 or more.", Frame::kDocuments, example_budget("maxUnavailable: 0"),
             example_budget("maxUnavailable: 1")},
            {polaris("pdbDisruptionsIsZero", kWarning, objects(kDisruptionBudget), forbids_disruption),
             kube_linter("pdb-max-unavailable", kOn, objects(kDisruptionBudget), allows_none_unavailable)});
  const std::string scaled = example_stream(
      example_deployment(), example_object("autoscaling/v2", "HorizontalPodAutoscaler", "web",
                                           "spec:\n  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}"
                                           "\n  minReplicas: 2\n  maxReplicas: 9"));
  table.add({"budget-above-replicas", "Budgets need fewer pods than there are",
             "If the budget needs as many pods as the workload has, none can be evicted and drains hang.",
             "Lower `minAvailable`, use `maxUnavailable`, or run more replicas.", Frame::kDocuments,
             example_stream(scaled, example_budget("minAvailable: 3")),
             example_stream(scaled, example_budget("minAvailable: 1"))},
            {polaris("pdbMinAvailableGreaterThanHPAMinReplicas", kWarning, objects(kDeployment),
                     budget_exceeds_autoscaler, "Only under an autoscaler, and a budget equal to its minimum passes."),
             kube_linter("pdb-min-available", kOn, objects(kDisruptionBudget), needs_every_replica)});
  table.add({"budget-unhealthy-pods", "Budgets say whether unhealthy pods may be evicted",
             "By default they may not while the budget is unmet, so one crashing application can block a drain.",
             "Set `unhealthyPodEvictionPolicy`, usually to `AlwaysAllow`.", Frame::kDocuments,
             example_budget("maxUnavailable: 1"),
             example_budget("maxUnavailable: 1\n  unhealthyPodEvictionPolicy: AlwaysAllow")},
            {kube_linter("pdb-unhealthy-pod-eviction-policy", kOn, objects(kDisruptionBudget), lacks_eviction_policy)});
}

}  // namespace crosscheck::policy
