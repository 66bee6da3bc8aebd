#include "policy/rules/examples.h"
#include "policy/rules/table.h"

namespace crosscheck::policy {
namespace {

constexpr std::string_view kAutomountKey = "automountServiceAccountToken";

Node account_of(const Node& pod) {
  const Node name = pod["serviceAccountName"];
  return name.text().empty() && !pod["serviceAccount"].text().empty() ? pod["serviceAccount"] : name;
}

void mounts_token(Context& c, const Node& pod) {
  const Node automount = pod[kAutomountKey];
  if (automount.is(false)) return;
  std::string_view account = (c.quirks ? pod["serviceAccountName"] : account_of(pod)).text();
  if (account.empty() && !c.quirks) account = "default";
  const auto opts_out = [](const Object& other) { return other.root[kAutomountKey].is(false); };
  if (automount.is(true) || account.empty() ||
      !c.inventory->named(kServiceAccount, c.namespaces(), account).any(opts_out)) {
    c.fail(automount, "the pod gets a service account token");
  }
}

void does_not_opt_out(Context& c, const Node& root) {
  if (c.is(kPod) && root["spec"].is_map() && !root["spec"][kAutomountKey].is(false)) {
    c.fail(root["spec"][kAutomountKey], "the pod gets a service account token");
  }
  if (c.is(kServiceAccount) && !root[kAutomountKey].is(false)) {
    c.fail(root[kAutomountKey], "the account's pods get its token");
  }
}

void default_account_mounts_token(Context& c, const Node& root) {
  const Node name = root.at("metadata.name");
  const bool is_default = name.text() == "default" || (c.quirks && root["metadata"].exists() && !name.exists());
  if (!c.object.kind.empty() && is_default) does_not_opt_out(c, root);
}

void uses_old_account_field(Context& c, const Node& pod) {
  const Node old = pod["serviceAccount"];
  if (!old.text().empty() && old.text() != pod["serviceAccountName"].text()) {
    c.fail(old, "`serviceAccount` is deprecated");
  }
}

void uses_missing_account(Context& c, const Node& pod) {
  const Node account = account_of(pod);
  if (account.text().empty() || account.text() == "default") return;
  if (c.inventory->named(kServiceAccount, c.namespaces(), account.text()).empty()) {
    c.fail(account, "there is no ServiceAccount {}", account.shown());
  }
}

Check make_account_check(Parameters& parameters) {
  parameters.require("serviceAccount");
  return [forbidden = parameters.matcher("serviceAccount")](Context& c, const Node& pod) {
    const Node account = account_of(pod);
    if (!pod[kAutomountKey].is(false) && forbidden.matches(account.text())) {
      c.fail(account, "the pod uses the service account {}", account.text().empty() ? "\"default\"" : account.shown());
    }
  };
}

}  // namespace

void add_service_account_rules(RuleTable& table) {
  table.start_topic("Service accounts");
  const auto with_account = [](std::string_view more) {
    return example_stream(example_deployment(), example_object("v1", "ServiceAccount", "default", more));
  };
  table.add({"account-token", "Pods get an API token only if they need one",
             "Most programs never call the Kubernetes API, and the token is the first thing an intruder looks for.",
             "Set `automountServiceAccountToken` to false on the pod or its ServiceAccount.", Frame::kDocuments,
             with_account(""), with_account("automountServiceAccountToken: false")},
            {polaris("automountServiceAccountToken", kWarning, kPods, mounts_token),
             datree("SRVACC_INCORRECT_AUTOMOUNTSERVICEACCOUNTTOKEN_VALUE", kOff, objects(kPod | kServiceAccount),
                    does_not_opt_out, "Each must say so itself."),
             datree("CIS_INVALID_VALUE_AUTOMOUNTSERVICEACCOUNTTOKEN", kOff, objects(kServiceAccount),
                    default_account_mounts_token, "Only the account named `default`.")});
  table.add_template("service-account", kPods, make_account_check);
  table.add({"default-account", "Pods have a service account of their own",
             "Whatever is granted to `default` is granted to every pod in the namespace that names no other.",
             "Set `serviceAccountName`, or turn `automountServiceAccountToken` off.", Frame::kPodSpec,
             "serviceAccountName: default", "serviceAccountName: web"},
            {kube_linter_from("default-service-account", kOff, "service-account", "{serviceAccount: '^(|default)$'}")});
  table.add(
      {"old-account-field", "Pods name their account in `serviceAccountName`",
       "`serviceAccount` is its deprecated alias, and is ignored if the two differ.",
       "Rename the field to `serviceAccountName`.", Frame::kPodSpec, "serviceAccount: web", "serviceAccountName: web"},
      {kube_linter("deprecated-service-account-field", kOn, kPods, uses_old_account_field)});
  const std::string deployment = example_deployment("serviceAccountName: web");
  table.add({"missing-account", "A pod's service account exists",
             "The workload is accepted, but none of its pods is ever created.",
             "Add the ServiceAccount, in the same namespace, or correct the name.", Frame::kDocuments, deployment,
             example_stream(deployment, example_object("v1", "ServiceAccount", "web"))},
            {kube_linter("non-existent-service-account", kOn, kPods, uses_missing_account)});
}

}  // namespace crosscheck::policy
