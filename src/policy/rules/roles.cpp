#include <algorithm>
#include <set>

#include "base/text.h"
#include "policy/engine/labels.h"
#include "policy/rules/examples.h"
#include "policy/rules/table.h"

namespace crosscheck::policy {
namespace {

constexpr std::string_view kRbacApiGroup = "rbac.authorization.k8s.io";

enum class Grant : std::uint8_t { kExec, kEverything };

bool rule_grants_exec(const Node& rule) {
  return rule["apiGroups"].holds({"", "*"}) && rule["resources"].holds({"*", "pods/exec", "pods/attach"}) &&
         rule["verbs"].holds({"*", "get", "create"});
}

bool rule_grants_everything(const Node& rule, bool quirks) {
  if (!rule["apiGroups"].holds({"*"}) || !rule["resources"].holds({"*"})) return false;
  const Node verbs = rule["verbs"];
  const std::initializer_list<std::string_view> usual = {"get", "list", "watch", "create", "update", "patch", "delete"};
  const bool each = std::all_of(usual.begin(), usual.end(), [&](std::string_view verb) { return verbs.holds({verb}); });
  if (!quirks) return each || verbs.holds({"*"});
  const std::vector<std::string> listed = verbs.value().strings();
  const bool repeats = std::set(listed.begin(), listed.end()).size() < listed.size();
  return !repeats && (verbs.holds({"*"}) || (each && listed.size() == usual.size()));
}

bool role_grants(const Object& role, Grant grant, bool quirks) {
  return role.root["rules"].items().any([&](const Node& rule) {
    return grant == Grant::kExec ? rule_grants_exec(rule) : rule_grants_everything(rule, quirks);
  });
}

bool is_system_name(std::string_view name) {
  return name.starts_with("system:") || name == "gce:podsecuritypolicy:calico-sa";
}

void role_allows_exec(Context& c, const Node& root) {
  const Node rules = root["rules"];
  const bool exempt = is_system_name(c.object.name) ||
                      (c.is(kClusterRole) && root.at("metadata.name").is_one_of({"admin", "cluster-admin", "edit"}));
  if (c.quirks && (!rules.exists() || (!exempt && !rules.is_list()))) {
    c.fail(rules, "Polaris expects a list of `rules` in anything of this kind").fix =
        "If this is not an RBAC role, run without `--upstream-quirks`.";
  }
  if (exempt) return;
  for (const Node rule : rules.items()) {
    if (rule_grants_exec(rule)) c.fail(rule, "the role allows running commands in pods");
  }
}

void report_binding(Context& c, Grant grant, const Object* role) {
  const Node name = c.root.at("roleRef.name");
  Fault& fault = c.fail(name, "the role {} allows {}", name.shown(),
                        grant == Grant::kExec ? "running commands in pods" : "everything");
  if (role != nullptr) fault.see(role->root["rules"], "the role's rules");
  if (name.text() == "cluster-admin") fault.as("cluster-admin");
}

void report_unknown_role(Context& c, const Node& name) {
  c.fail(name, "the role {} is not in the input, so what it allows cannot be checked", name.shown())
      .as("unknown-role", "Add the role to the input, or waive the rule for this binding.");
}

/// A binding's check against roles of one kind.
void binding_grants(Context& c, Grant grant, Kinds role_kind) {
  const Node name = c.root.at("roleRef.name");
  const std::string_view wanted_kind = role_kind == kRole ? "Role" : "ClusterRole";
  if (is_system_name(c.object.name) || (c.is(kClusterRoleBinding) && c.object.name == "cluster-admin")) return;
  if (c.root.at("roleRef.kind").text() != wanted_kind) return;
  const Objects roles =
      c.inventory->named(role_kind, role_kind == kRole ? c.namespaces() : Namespaces(), name.text()).all();
  for (const Object* role : roles) {
    if (role_grants(*role, grant, false)) return report_binding(c, grant, role);
  }
  const bool cluster_wide = role_kind == kClusterRole;
  if (cluster_wide && (name.text() == "cluster-admin" || name.is_one_of({"admin", "edit"}))) {
    if (grant == Grant::kExec || name.text() == "cluster-admin") report_binding(c, grant, nullptr);
    return;
  }
  const bool harmless = cluster_wide
                            ? name.is_one_of({"view", "system:auth-delegator", "system:basic-user", "system:discovery",
                                              "system:monitoring", "system:public-info-viewer"})
                            : name.is_one_of({"extension-apiserver-authentication-reader"});
  if (roles.empty() && !harmless) report_unknown_role(c, name);
}

void binding_grants_for_polaris(Context& c, Grant grant, Kinds role_kind) {
  const Node reference = c.root["roleRef"];
  const Node name = reference["name"];
  const bool cluster_binding = c.is(kClusterRoleBinding);
  const bool complete = reference["apiGroup"].text() == kRbacApiGroup && !name.text().empty();
  const bool right_kind = reference["kind"].text() == (role_kind == kRole ? "Role" : "ClusterRole");
  const bool other_kind = !cluster_binding &&
                          reference["kind"].text() == (role_kind == kRole ? "ClusterRole" : "Role") &&
                          (complete || grant != Grant::kExec || role_kind != kRole);
  const bool exempt = is_system_name(c.object.name) || (cluster_binding && c.object.name == "cluster-admin") ||
                      other_kind || (cluster_binding && complete && right_kind && name.text() == "view");
  if (exempt) {
    // Two of the six schemas still ask for some role of their kind, any at all.
    const bool wants_a_role = grant == Grant::kExec ? cluster_binding : role_kind == kRole;
    if (wants_a_role && c.inventory->of_kind(role_kind, c.namespaces()).empty()) report_unknown_role(c, name);
    return;
  }
  const Candidates roles = c.inventory->named(role_kind, c.namespaces(), name.text());
  const auto is_safe = [&](const Object& role) {
    return role.root["rules"].is_list() && !role_grants(role, grant, true);
  };
  if (!complete || !right_kind) {
    c.fail(reference, "`roleRef` lacks its `apiGroup`, `kind` or `name`").as("role-reference", "Write out all three.");
  } else if (role_kind == kClusterRole && name.text() == "cluster-admin" &&
             (grant == Grant::kEverything || roles.empty())) {
    report_binding(c, grant, nullptr);
  } else if (roles.empty()) {
    report_unknown_role(c, name);
  } else if (!roles.any(is_safe)) {
    report_binding(c, grant, roles.all().front());
  }
}

Check binds(Grant grant, Kinds role_kind) {
  return
      [=](Context& c, const Node&) { (c.quirks ? binding_grants_for_polaris : binding_grants)(c, grant, role_kind); };
}

void binds_cluster_admin(Context& c, const Node& root) {
  const Node reference = root["roleRef"];
  const bool applies =
      c.tool == Tool::kDatree || (c.is(kClusterRoleBinding) && reference["kind"].text() == "ClusterRole");
  if (applies && reference["name"].text() == "cluster-admin") report_binding(c, Grant::kEverything, nullptr);
}

void binds_masters(Context& c, const Node& root) {
  for (const Node subject : c.list(root["subjects"])) {
    if (subject["name"].text() == "system:masters") c.fail(subject["name"], "the binding names `system:masters`");
  }
}

void role_allows_exec_for_datree(Context& c, const Node& root) {
  for (const Node rule : c.list(root["rules"])) {
    const auto has_only = [&](std::string_view key, std::initializer_list<std::string_view> texts) {
      return rule[key].exists() && rule[key].items().all([&](const Node& item) { return item.is_one_of(texts); });
    };
    if (c.quirks ? has_only("resources", {"*", "pods/exec"}) || has_only("verbs", {"*", "create"})
                 : rule_grants_exec(rule)) {
      c.fail(rule, "the role allows running commands in pods");
    }
  }
}

Check has_wildcards(std::vector<std::string_view> keys) {
  return [keys = std::move(keys)](Context& c, const Node& root) {
    if (!c.is(kRoles)) return;
    for (const Node rule : c.list(root["rules"])) {
      for (const std::string_view key : keys) {
        for (const Node item : c.list(rule[key])) {
          if (item.text() == "*") c.fail(item, "`{}` has a wildcard", key);
        }
      }
    }
  };
}

void role_reads_secrets(Context& c, const Node& root) {
  for (const Node rule : c.list(root["rules"])) {
    const Node resources = rule["resources"];
    const bool reads = c.quirks ? (!resources.exists() || resources.holds({"secrets"})) &&
                                      rule["verbs"].holds({"get", "list", "watch"})
                                : resources.holds({"secrets", "*"}) && rule["apiGroups"].holds({"", "*"}) &&
                                      rule["verbs"].holds({"get", "list", "watch", "*"});
    if (reads) c.fail(rule, "the role allows reading Secrets");
  }
}

void role_creates_pods(Context& c, const Node& root) {
  for (const Node rule : c.list(root["rules"])) {
    if (rule["resources"].holds({"pods", "*"}) && rule["verbs"].holds({"create", "*"})) {
      c.fail(rule, "the role allows creating pods");
    }
  }
}

void role_escalates(Context& c, const Node& root) {
  for (const Node rule : c.list(root["rules"])) {
    for (const Node verb : c.list(rule["verbs"])) {
      if (verb.is_one_of({"bind", "impersonate", "escalate"})) c.fail(verb, "the role allows `{}`", verb.text());
    }
  }
}

/// The roles that a binding grants: the one it names and, one level down, those aggregated into that.
Objects bound_roles(const Context& c, const Node& reference) {
  const std::string_view name = reference["name"].text();
  if (c.is(kRoleBinding) && (c.quirks || reference["kind"].text() != "ClusterRole")) {
    const std::string_view own = c.object.namespace_name;
    return c.inventory
        ->named(kRole, own.empty() || own == "default" ? Namespaces{"", "default"} : Namespaces{own}, name)
        .all();
  }
  if (c.quirks && equal_ignoring_case(name, "cluster_admin")) return {};
  const Objects named = c.inventory->named(kClusterRole, {}, name).all();
  Objects roles = named;
  for (const Object* role : named) {
    for (const Node selector : role->root.at("aggregationRule.clusterRoleSelectors").items()) {
      const Node wanted = selector["matchLabels"];
      for (const Object* part : c.inventory->maybe_labelled(kClusterRole, {}, wanted).all()) {
        const Node labels = part->root.at("metadata.labels");
        if (c.quirks ? has_labels(labels, wanted) : selects(selector, labels)) roles.push_back(part);
      }
    }
  }
  return roles;
}

Check make_access_check(Parameters& parameters) {
  return [resources = parameters.patterns("resources"), verbs = parameters.patterns("verbs"),
          must_exist = parameters.flag("flagRolesNotFound")](Context& c, const Node& root) {
    if (!c.is(kBindings)) return;
    const auto first_listed = [](const Node& list, const std::vector<Pattern>& patterns) {
      for (const Node item : list.items()) {
        if (!patterns.empty() && (item.text() == "*" || matches_any(patterns, item.text()))) return item;
      }
      return Node();
    };
    const Node name = root.at("roleRef.name");
    const Objects roles = bound_roles(c, root["roleRef"]);
    if (roles.empty() && must_exist) report_unknown_role(c, name);
    for (const Object* role : roles) {
      for (const Node rule : role->root["rules"].items()) {
        const Node resource = first_listed(rule["resources"], resources);
        const Node verb = first_listed(rule["verbs"], verbs);
        if (!resource.exists() || !verb.exists()) continue;
        c.fail(name, "the role \"{}\" allows {} on {}", role->name, verb.shown(), resource.shown())
            .see(rule, "the rule");
        break;
      }
    }
  };
}

std::string example_role(std::string_view kind, std::string_view resources, std::string_view verbs,
                         std::string_view groups = "\"\"") {
  return example_object(
      "rbac.authorization.k8s.io/v1", kind, "support",
      fmt::format("rules:\n  - {{apiGroups: [{}], resources: [{}], verbs: [{}]}}", groups, resources, verbs));
}

std::string example_binding(std::string_view kind, std::string_view role_kind, std::string_view role = "support",
                            std::string_view group = "support") {
  return example_object(
      "rbac.authorization.k8s.io/v1", kind, "support",
      fmt::format("roleRef: {{apiGroup: {}, kind: {}, name: {}}}\nsubjects:\n  - {{kind: Group, name: {}}}",
                  kRbacApiGroup, role_kind, role, group));
}

/// A role of each kind, bound in each way.
std::string example_bound_roles(std::string_view resources, std::string_view verbs, std::string_view groups = "\"\"") {
  return join({example_role("Role", resources, verbs, groups), example_binding("RoleBinding", "Role"),
               example_role("ClusterRole", resources, verbs, groups), example_binding("RoleBinding", "ClusterRole"),
               example_binding("ClusterRoleBinding", "ClusterRole")},
              "\n---\n");
}

void add_binding_rules(RuleTable& table) {
  constexpr std::string_view kNeedsRole = "Also fails if the role is neither in the input nor one of Kubernetes' own.";
  const std::string harmless = example_bound_roles("pods/log", "get");
  table.add({"bound-exec", "Bindings do not grant a shell in pods",
             "Whoever can run a command in a pod has its Secrets and its service account.",
             "Bind a role without `pods/exec` and `pods/attach`.", Frame::kDocuments,
             example_bound_roles("pods/exec", "create"), harmless},
            {polaris("clusterrolebindingPodExecAttach", kDanger, objects(kClusterRoleBinding),
                     binds(Grant::kExec, kClusterRole), kNeedsRole),
             polaris("rolebindingClusterRolePodExecAttach", kDanger, objects(kRoleBinding),
                     binds(Grant::kExec, kClusterRole), kNeedsRole),
             polaris("rolebindingRolePodExecAttach", kDanger, objects(kRoleBinding), binds(Grant::kExec, kRole),
                     kNeedsRole)});
  table.add({"cluster-admin", "Bindings do not grant everything",
             "One stolen token of such a subject gives away the namespace or the whole cluster.",
             "Bind a role that lists only what the subject needs.", Frame::kDocuments,
             join({example_binding("ClusterRoleBinding", "ClusterRole", "cluster-admin"),
                   example_binding("RoleBinding", "ClusterRole", "cluster-admin"),
                   example_role("Role", "\"*\"", "\"*\"", "\"*\""), example_binding("RoleBinding", "Role")},
                  "\n---\n"),
             example_binding("ClusterRoleBinding", "ClusterRole", "view")},
            {polaris("clusterrolebindingClusterAdmin", kDanger, objects(kClusterRoleBinding),
                     binds(Grant::kEverything, kClusterRole), kNeedsRole),
             polaris("rolebindingClusterAdminClusterRole", kDanger, objects(kRoleBinding),
                     binds(Grant::kEverything, kClusterRole), kNeedsRole),
             polaris("rolebindingClusterAdminRole", kDanger, objects(kRoleBinding), binds(Grant::kEverything, kRole),
                     kNeedsRole),
             kube_linter("cluster-admin-role-binding", kOff, objects(kClusterRoleBinding), binds_cluster_admin,
                         "Only the role named `cluster-admin`."),
             datree("CIS_INVALID_ROLE_CLUSTER_ADMIN", kOff, objects(kBindings), binds_cluster_admin,
                    "Only the role named `cluster-admin`.")});
  table.add({"masters", "Bindings do not name `system:masters`",
             "Members of that group bypass authorisation, and their access cannot be taken away.",
             "Bind the role to a group of your own.", Frame::kDocuments,
             example_binding("ClusterRoleBinding", "ClusterRole", "view", "\"system:masters\""),
             example_binding("ClusterRoleBinding", "ClusterRole", "view")},
            {datree("CIS_INVALID_VALUE_SYSTEM_MASTERS", kOff, objects(kBindings), binds_masters)});
}

}  // namespace

void add_role_rules(RuleTable& table) {
  table.start_topic("Roles and bindings");
  const auto bound = [](std::string_view resources, std::string_view verbs) {
    return example_stream(example_role("Role", resources, verbs), example_binding("RoleBinding", "Role"));
  };
  const std::string harmless = example_role("Role", "pods/log", "get");
  table.add({"role-exec", "Roles do not allow a shell in pods",
             "Whoever can run a command in a pod has its Secrets and its service account.",
             "Remove `pods/exec` and `pods/attach`, or the wildcard that covers them.", Frame::kDocuments,
             example_stream(example_role("Role", "pods/exec", "create"), example_role("ClusterRole", "\"*\"", "get")),
             harmless},
            {polaris("rolePodExecAttach", kDanger, objects(kRole), role_allows_exec),
             polaris("clusterrolePodExecAttach", kDanger, objects(kClusterRole), role_allows_exec),
             datree("CONTAINERS_INCORRECT_RESOURCES_VERBS_VALUE", kOff, objects(kRoles), role_allows_exec_for_datree)});
  add_binding_rules(table);
  table.add({"role-wildcard", "Roles have no wildcards",
             "A wildcard also covers every resource and verb that is added to the cluster later.",
             "List the resources and verbs.", Frame::kDocuments, example_role("Role", "pods/log", "\"*\""), harmless},
            {kube_linter("wildcard-in-rules", kOff, objects(kRoles), has_wildcards({"resources", "verbs"})),
             datree("CIS_INVALID_WILDCARD_ROLE", kOff, objects(kRoles),
                    has_wildcards({"apiGroups", "resources", "verbs"}), "In `apiGroups` too.")});
  table.add_template("access-to-resources", objects(kRoles | kBindings), make_access_check);
  table.add({"role-secrets", "Roles give no access to Secrets",
             "Secrets hold other accounts' tokens, so access to them is a way to more access.",
             "Remove `secrets` from the role, and mount the one Secret that the pod needs.", Frame::kDocuments,
             bound("secrets", "list"), bound("configmaps", "list")},
            {kube_linter_from("access-to-secrets", kOff, "access-to-resources",
                              "{resources: ['^secrets$'], verbs: ['']}", kBindings),
             datree("CIS_INVALID_VERB_SECRETS", kOff, objects(kRoles), role_reads_secrets)});
  table.add({"role-create-pods", "Roles do not allow creating pods",
             "A new pod can mount any Secret and use any service account of its namespace.",
             "Remove `create` for pods and for the kinds that make them.", Frame::kDocuments, bound("pods", "create"),
             bound("pods", "list")},
            {kube_linter_from("access-to-create-pods", kOff, "access-to-resources",
                              "{resources: ['^(pods|deployments|statefulsets|replicasets|cronjob|jobs|daemonsets)$'], "
                              "verbs: ['^create$']}",
                              kBindings),
             datree("CIS_INVALID_VALUE_CREATE_POD", kOff, objects(kRoles), role_creates_pods)});
  table.add({"role-escalation", "Roles do not allow `bind`, `impersonate` or `escalate`",
             "Each of these lets a subject get rights that it was not given.", "Remove the verb.", Frame::kDocuments,
             example_role("Role", "serviceaccounts", "impersonate"), example_role("Role", "serviceaccounts", "get")},
            {datree("CIS_INVALID_VALUE_BIND_IMPERSONATE_ESCALATE", kOff, objects(kRoles), role_escalates)});
}

}  // namespace crosscheck::policy
