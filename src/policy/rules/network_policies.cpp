#include "base/text.h"
#include "policy/engine/labels.h"
#include "policy/rules/examples.h"
#include "policy/rules/shared_labels.h"
#include "policy/rules/table.h"

namespace crosscheck::policy {
namespace {

bool lists_policy_type(const Node& spec, std::string_view type) {
  return spec["policyTypes"].items().any([&](const Node& one) { return equal_ignoring_case(one.text(), type); });
}

bool has_policy_for_polaris(const Context& c) {
  const Node labels = c.pod_labels();
  if (labels.exists() && labels.size() == 0) return false;
  const auto has_no_spec = [](const Object& policy) { return !policy.root["spec"].exists(); };
  const auto suits = [&](const Object& policy) {
    const Node spec = policy.root["spec"];
    return labels_shared_for_polaris(labels, spec.at("podSelector.matchLabels")) == 1 && spec["ingress"].size() > 0 &&
           spec["egress"].size() > 0 &&
           (!spec["policyTypes"].exists() || (lists_policy_type(spec, "Ingress") && lists_policy_type(spec, "Egress")));
  };
  return c.inventory->sharing_a_label(kNetworkPolicy, c.namespaces(), labels).any(suits) ||
         c.inventory->irregular(kNetworkPolicy, c.namespaces()).any(has_no_spec);
}

void lacks_two_way_policy(Context& c, const Node&) {
  const Node labels = c.pod_labels();
  if (c.quirks) {
    if (!has_policy_for_polaris(c)) c.fail(labels, "no NetworkPolicy with ingress and egress rules selects these pods");
    return;
  }
  bool ingress = false;
  bool egress = false;
  const bool covered =
      c.inventory->maybe_selecting(kNetworkPolicy, c.namespaces(), labels).any([&](const Object& policy) {
        const Node spec = policy.root["spec"];
        if (!selects(spec["podSelector"], labels)) return false;
        const bool typed = spec["policyTypes"].size() > 0;
        const bool limits_egress = typed ? lists_policy_type(spec, "Egress") : spec["egress"].size() > 0;
        ingress = ingress || !typed || lists_policy_type(spec, "Ingress");
        egress = egress || limits_egress;
        return (ingress && egress) || (limits_egress && spec["egress"].size() == 0);
      });
  if (covered) return;
  if (ingress || egress) {
    c.fail(labels, "no NetworkPolicy limits the {} of these pods", ingress ? "egress" : "ingress");
  } else {
    c.fail(labels, "no NetworkPolicy selects these pods");
  }
}

void is_not_isolated(Context& c, const Node&) {
  const Node labels = c.pod_labels();
  const auto is_invalid = [](const Object& policy) { return !is_valid_selector(policy.root.at("spec.podSelector")); };
  const Object* policy =
      c.inventory->maybe_selecting(kNetworkPolicy, c.namespaces(), labels).first([&](const Object& one) {
        return !is_invalid(one) && selects(one.root.at("spec.podSelector"), labels);
      });
  // Upstream gives up at the first invalid selector that it meets.
  const Object* invalid = c.quirks ? c.inventory->irregular(kNetworkPolicy, c.namespaces()).first(is_invalid) : nullptr;
  if (policy == nullptr || (invalid != nullptr && invalid->position < policy->position)) {
    c.fail(labels, "no NetworkPolicy selects these pods");
  }
}

void expect_selected_pods(Context& c, const Node& selector) {
  const auto is_selected = [&](const Object& pods) { return selects(selector, pods.workload.metadata["labels"]); };
  if (!is_valid_selector(selector)) {
    c.fail(selector, "the selector is not valid");
  } else if (!c.inventory->maybe_labelled(kWorkload, c.namespaces(), selector["matchLabels"]).any(is_selected)) {
    c.fail(selector, "the selector matches no pod");
  }
}

void applies_to_nothing(Context& c, const Node& root) {
  if (c.is(kNetworkPolicy)) expect_selected_pods(c, root.at("spec.podSelector"));
}

void names_missing_peer(Context& c, const Node& root) {
  if (!c.is(kNetworkPolicy)) return;
  for (const std::string_view direction : {"ingress", "egress"}) {
    for (const Node rule : root["spec"][direction].items()) {
      for (const Node peer : rule[direction == "ingress" ? "from" : "to"].items()) {
        if (peer["podSelector"].is_set() && !peer["namespaceSelector"].is_set()) {
          expect_selected_pods(c, peer["podSelector"]);
        }
      }
    }
  }
}

std::string example_isolation(std::string_view app) {
  return example_stream(
      example_deployment(),
      example_object("networking.k8s.io/v1", "NetworkPolicy", "web",
                     fmt::format("spec:\n  podSelector:\n    matchLabels: {{app: {0}}}\n  ingress:\n    - from:\n"
                                 "        - podSelector:\n            matchLabels: {{app: {0}}}\n  egress:\n"
                                 "    - ports:\n        - {{port: 53, protocol: UDP}}",
                                 app)));
}

}  // namespace

void add_network_policy_rules(RuleTable& table) {
  table.start_topic("Network policies");
  table.add(
      {"network-policy", "A network policy covers every pod",
       "A pod that no policy selects can reach, and be reached by, every other pod in the cluster.",
       "Add a NetworkPolicy that selects the pods and limits their ingress and egress.", Frame::kDocuments,
       example_deployment(), example_isolation("web")},
      {polaris("missingNetworkPolicy", kWarning, kPods, lacks_two_way_policy,
               "The policies must limit both directions between them, or deny all egress."),
       kube_linter("non-isolated-pod", kOff, kPods, is_not_isolated, "Any policy that selects the pods will do.")});
  table.add({"policy-selector", "A network policy's selectors match some pods",
             "A policy that selects nothing protects nothing, and a peer that matches nothing lets nothing through.",
             "Correct the labels, or add the workload to the input.", Frame::kDocuments, example_isolation("wbe"),
             example_isolation("web")},
            {kube_linter("dangling-networkpolicy", kOff, objects(kNetworkPolicy), applies_to_nothing),
             kube_linter("dangling-networkpolicypeer-podselector", kOff, objects(kNetworkPolicy), names_missing_peer,
                         "Peers with a `namespaceSelector` are not checked.")});
}

}  // namespace crosscheck::policy
