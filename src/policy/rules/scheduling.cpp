#include <algorithm>

#include "base/text.h"
#include "policy/engine/labels.h"
#include "policy/rules/counts.h"
#include "policy/rules/table.h"

namespace crosscheck::policy {
namespace {

constexpr std::string_view kNodeTopologyKey = "kubernetes.io/hostname";
constexpr std::string_view kPreferredTerms = "preferredDuringSchedulingIgnoredDuringExecution";
constexpr std::string_view kRequiredTerms = "requiredDuringSchedulingIgnoredDuringExecution";

std::vector<Node> anti_affinity_terms(const Node& anti_affinity) {
  std::vector<Node> terms;
  for (const Node weighted : anti_affinity[kPreferredTerms].items()) terms.push_back(weighted["podAffinityTerm"]);
  for (const Node term : anti_affinity[kRequiredTerms].items()) terms.push_back(term);
  return terms;
}

bool term_selects_own_pods(const Context& c, const Node& term) {
  const Node namespaces = term["namespaces"];
  if (namespaces.size() > 0 && !namespaces.holds({c.object.namespace_name})) return false;
  const Node selector = term["labelSelector"];
  return selector.is_set() && is_valid_selector(selector) && selects(selector, c.pod_labels());
}

Check make_anti_affinity_check(Parameters& parameters) {
  return [minimum = parameters.integer("minReplicas").value_or(0), topology = parameters.matcher("topologyKey")](
             Context& c, const Node& pod) {
    const std::optional<std::int64_t> replicas = replicas_of(c.object);
    if (!replicas || *replicas < minimum) return;
    const Node anti_affinity = pod.at("affinity.podAntiAffinity");
    const std::vector<Node> terms = anti_affinity_terms(anti_affinity);
    const bool spreads = std::any_of(terms.begin(), terms.end(), [&](const Node& term) {
      const std::string_view key = term["topologyKey"].text();
      return (topology.source().empty() ? key == kNodeTopologyKey : topology.matches(key)) &&
             term_selects_own_pods(c, term);
    });
    if (!spreads) c.fail(anti_affinity, "no anti-affinity keeps the {} replicas apart", *replicas);
  };
}

void lacks_topology_key(Context& c, const Node& pod) {
  const Node anti_affinity = pod.at("affinity.podAntiAffinity");
  for (const std::string_view list : {kPreferredTerms, kRequiredTerms}) {
    for (const Node item : c.list(anti_affinity[list])) {
      // Upstream looks for this wrapper in required terms too, which have none.
      const Node term = c.quirks || list == kPreferredTerms ? item["podAffinityTerm"] : item;
      if (term.is_map() && !term["topologyKey"].is_string())
        c.fail(term["topologyKey"], "the term has no `topologyKey`");
    }
  }
}

void is_not_spread(Context& c, const Node& pod) {
  const Node constraints = pod["topologySpreadConstraints"];
  if (constraints.size() == 0) c.fail(constraints, "the pods have no topology spread constraint");
}

void insists_on_spread(Context& c, const Node& pod) {
  for (const Node constraint : c.list(pod["topologySpreadConstraints"])) {
    const Node otherwise = constraint["whenUnsatisfiable"];
    if (otherwise.text() == "DoNotSchedule") c.fail(otherwise, "pods that cannot be spread are not scheduled");
  }
}

void lacks_node_affinity(Context& c, const Node& pod) {
  const Node affinity = pod.at("affinity.nodeAffinity");
  if (!affinity.is_set()) c.fail(affinity, "the pod has no node affinity");
}

void lacks_priority(Context& c, const Node& pod) {
  if (pod["priorityClassName"].text().empty()) c.fail(pod["priorityClassName"], "the pod has no priority class");
}

Check make_priority_check(Parameters& parameters) {
  return [accepted = parameters.texts("acceptedPriorityClassNames")](Context& c, const Node& pod) {
    const Node name = pod["priorityClassName"];
    if (trim(name.text()).empty() || std::find(accepted.begin(), accepted.end(), name.text()) != accepted.end()) return;
    c.fail(name, "the priority class {} is not one of: {}", name.shown(), join(accepted, ", "));
  };
}

std::string example_anti_affinity(std::string_view topology) {
  return fmt::format(
      "affinity:\n  podAntiAffinity:\n    {}:\n      - weight: 100\n        podAffinityTerm:\n"
      "          labelSelector:\n            matchLabels: {{app: web}}{}",
      kPreferredTerms, topology);
}

std::string example_spread(std::string_view otherwise) {
  return fmt::format(
      "topologySpreadConstraints:\n  - maxSkew: 1\n    topologyKey: topology.kubernetes.io/zone\n"
      "    whenUnsatisfiable: {}\n    labelSelector:\n      matchLabels: {{app: web}}",
      otherwise);
}

}  // namespace

void add_scheduling_rules(RuleTable& table) {
  table.start_topic("Scheduling");
  const std::string by_node = example_anti_affinity("\n          topologyKey: kubernetes.io/hostname");
  table.add_template("anti-affinity", kPods, make_anti_affinity_check);
  table.add({"anti-affinity", "Replicas avoid one another's nodes", "Replicas that share a node fail together.",
             "Add a `podAntiAffinity` term that selects the pods' own labels, by `kubernetes.io/hostname`.",
             Frame::kPodSpec, "affinity: {}", by_node},
            {kube_linter_from("no-anti-affinity", kOn, "anti-affinity", "{minReplicas: 2}")});
  table.add({"topology-key", "Anti-affinity terms name a topology",
             "The key says what the pods must not share, and the API server rejects a term without one.",
             "Set `topologyKey`, for example to `kubernetes.io/hostname`.", Frame::kPodSpec, example_anti_affinity(""),
             by_node},
            {datree("EKS_MISSING_KEY_TOPOLOGYKEY", kOff, kPods.anywhere(), lacks_topology_key)});
  table.add({"topology-spread", "Pods are spread over zones", "Otherwise they may all be in the zone that fails.",
             "Add `topologySpreadConstraints`.", Frame::kPodSpec, "topologySpreadConstraints: []",
             example_spread("ScheduleAnyway")},
            {polaris("topologySpreadConstraint", kWarning, kPods.except(kJobs), is_not_spread)});
  table.add({"strict-spread", "Spreading does not block scheduling",
             "With `DoNotSchedule`, pods stay pending when a zone is full or down, just when they are needed.",
             "Set `whenUnsatisfiable` to `ScheduleAnyway`.", Frame::kPodSpec, example_spread("DoNotSchedule"),
             example_spread("ScheduleAnyway")},
            {datree("EKS_INVALID_VALUE_DONOOTSCHEDULE", kOff, kPods.anywhere(), insists_on_spread)});
  table.add({"node-affinity", "Pods say which nodes they suit",
             "In a mixed cluster, a pod may otherwise land on the wrong architecture or the wrong pool.",
             "Add `affinity.nodeAffinity`.", Frame::kPodSpec, "affinity: {}",
             fmt::format("affinity:\n  nodeAffinity:\n    {}:\n      nodeSelectorTerms:\n        - matchExpressions:\n"
                         "            - {{key: kubernetes.io/arch, operator: In, values: [arm64]}}",
                         kRequiredTerms)},
            {kube_linter("no-node-affinity", kOff, kPods, lacks_node_affinity)});
  table.add({"priority", "Pods have a priority class", "It decides which pods make way when the cluster is full.",
             "Set `priorityClassName`.", Frame::kPodSpec, "priorityClassName: \"\"", "priorityClassName: services"},
            {polaris("priorityClassNotSet", kWarning, kPods, lacks_priority)});
  table.add_template("priority-class-name", kPods, make_priority_check);
  table.add({"unknown-priority", "Priority classes come from an agreed list",
             "A pod that names a class which the cluster lacks is rejected.", "Use one of the accepted classes.",
             Frame::kPodSpec, "priorityClassName: urgent", "priorityClassName: system-cluster-critical"},
            {kube_linter_from("priority-class-name", kOff, "priority-class-name",
                              "{acceptedPriorityClassNames: [system-cluster-critical, system-node-critical]}")});
}

}  // namespace crosscheck::policy
