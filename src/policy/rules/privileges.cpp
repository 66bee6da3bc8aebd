#include "policy/rules/table.h"

namespace crosscheck::policy {
namespace {

constexpr int kLowestSafeUser = 10000;
constexpr int kLowestSafeGroup = 1000;

void is_privileged(Context& c, const Node& container) {
  const Node privileged = container.at("securityContext.privileged");
  if (privileged.is(true) || privileged.is_one_of({"true"})) c.fail(privileged, "is privileged");
}

void may_escalate(Context& c, const Node& container) {
  const Node allowed = container.at("securityContext.allowPrivilegeEscalation");
  if (c.is_not(allowed, false)) c.fail(allowed, "allows privilege escalation");
}

void asks_to_escalate(Context& c, const Node& container) {
  const Node context = container["securityContext"];
  if (context["allowPrivilegeEscalation"].is(true)) {
    c.fail(context["allowPrivilegeEscalation"], "allows privilege escalation");
  } else if (context["privileged"].is(true)) {
    c.fail(context["privileged"], "is privileged").as("privileged");
  } else {
    for (const Node capability : context.at("capabilities.add").items()) {
      if (capability.text() != "SYS_ADMIN") continue;
      c.fail(capability, "adds the capability SYS_ADMIN").as("added-capability");
      return;
    }
  }
}

void report_root(Context& c, const Node& container) {
  const Node user = effective_security_field(c.pod, container, "runAsUser");
  if (user.is_below(1)) {
    c.fail(user, "runs as root").fix = "Set `runAsUser` to an id above 0, such as 10001.";
  } else {
    c.fail(effective_security_field(c.pod, container, "runAsNonRoot"), "may run as root");
  }
}

void may_be_root(Context& c, const Node& container) {
  const Node user = effective_security_field(c.pod, container, "runAsUser");
  if (user.integer() > 0) return;
  if (effective_security_field(c.pod, container, "runAsNonRoot").is(true) && user.integer(-1) != 0) return;
  report_root(c, container);
}

void may_be_root_for_polaris(Context& c, const Node& container) {
  if (!c.quirks) return may_be_root(c, container);
  const auto rules_out_root = [](const Node& context) {
    return context["runAsUser"].integer() > 0 || context["runAsNonRoot"].is(true);
  };
  const Node own = container["securityContext"];
  const bool overrides = own["runAsUser"].is_below(1) || own["runAsNonRoot"].is(false);
  if (!rules_out_root(own) && (overrides || !rules_out_root(c.pod["securityContext"]))) report_root(c, container);
}

void may_be_root_or_in_its_group(Context& c, const Node& container) {
  const Node group = effective_security_field(c.pod, container, "runAsGroup");
  if (group.integer(-1) == 0) c.fail(group, "runs in root's group").as("low-group");
  may_be_root(c, container);
}

void lacks_non_root_flag(Context& c, const Node& container) {
  Node flag = effective_security_field(c.pod, container, "runAsNonRoot");
  if (c.quirks) {
    // Only a Pod or a Deployment gets credit for the pod's setting, and then whatever its containers say.
    const Node pod = c.root.at(c.is(kPod) ? "spec" : "spec.template.spec");
    if (c.is(kPod | kDeployment) && !c.is_not(pod.at("securityContext.runAsNonRoot"), true)) return;
    flag = container.at("securityContext.runAsNonRoot");
  }
  if (c.is_not(flag, true)) c.fail(flag, "does not set `runAsNonRoot`");
}

void has_low_user(Context& c, const Node& container) {
  const Node user = container.at("securityContext.runAsUser");
  if (!user.is_below(kLowestSafeUser)) return;
  Fault& fault = c.fail(user, "runs as user {}, below {}", user.shown(), kLowestSafeUser);
  if (user.is_below(1)) fault.as("root-user", "Set `runAsUser` to an id of 10000 or more.");
}

void has_low_group(Context& c, const Node& pod) {
  std::vector<Node> owners;
  if (!c.quirks || c.object.kind == "Pod") owners.push_back(pod);
  for (const Node container : c.list(pod["containers"])) owners.push_back(container);
  for (const Node& owner : owners) {
    const Node group = owner.at("securityContext.runAsGroup");
    if (group.is_below(kLowestSafeGroup)) c.fail(group, "group {} is below {}", group.shown(), kLowestSafeGroup);
  }
}

void can_write_root(Context& c, const Node& container) {
  const Node read_only = container.at("securityContext.readOnlyRootFilesystem");
  if (c.is_not(read_only, true)) c.fail(read_only, "can write to its root file system");
}

/// Upstream's test of a controller's template fails for nearly every map that it is applied to, so there
/// only a Pod can rely on the pod's context.
void lacks_security_context(Context& c, const Node& container) {
  const bool pod_has_one = c.quirks ? c.object.kind == "Pod" && !c.lacks(c.root.at("spec.securityContext"))
                                    : c.pod["securityContext"].is_set();
  const Node own = container["securityContext"];
  if (!pod_has_one && c.lacks(own)) c.fail(own, "has no security context");
}

Check make_constraints_check(Parameters& parameters) {
  return [reported = parameters.flag("allowPrivilegedContainer")](Context& c, const Node& root) {
    const Node allowed = root["allowPrivilegedContainer"];
    if (c.is(kContextConstraints) && allowed.is(true) == reported) {
      c.fail(allowed, "`allowPrivilegedContainer` is {}", reported);
    }
  };
}

}  // namespace

void add_privilege_rules(RuleTable& table) {
  table.start_topic("Privileges");
  table.add({"privileged", "Containers are not privileged",
             "A privileged container has every capability and every device of its node, so whoever breaks into it "
             "has the node.",
             "Remove `privileged`, and add only the capabilities that the program needs.", Frame::kContainer,
             "securityContext:\n  privileged: true", "securityContext:\n  privileged: false"},
            {polaris("runAsPrivileged", kDanger, kContainersAndInit, is_privileged),
             kube_linter("privileged-container", kOn, kAllContainers, is_privileged).as_template("privileged"),
             datree("CONTAINERS_INCORRECT_PRIVILEGED_VALUE_TRUE", kOff, kContainers, is_privileged)});
  table.add(
      {"privilege-escalation", "Processes cannot gain privileges",
       "Unless it is forbidden, a set-user-id program in the image can turn an ordinary process into root.",
       "Set `securityContext.allowPrivilegeEscalation` to false on the container.", Frame::kContainer,
       "securityContext:\n  allowPrivilegeEscalation: true", "securityContext:\n  allowPrivilegeEscalation: false"},
      {polaris("privilegeEscalationAllowed", kDanger, kContainersAndInit, may_escalate),
       kube_linter("privilege-escalation-container", kOn, kAllContainers, asks_to_escalate,
                   "Passes if the field is unset, but fails `privileged` and SYS_ADMIN, which imply it."),
       datree("CONTAINERS_MISSING_KEY_ALLOWPRIVILEGEESCALATION", kOn, kContainers.anywhere(), may_escalate)});
  table.add({"root-user", "Containers do not run as root",
             "Most images run as root unless told otherwise, and root in a container is root on the node if the "
             "isolation fails.",
             "Set `securityContext.runAsNonRoot` to true on the container or the pod.", Frame::kContainer,
             "securityContext:\n  runAsUser: 0", "securityContext:\n  runAsNonRoot: true\n  runAsUser: 10001"},
            {polaris("runAsRootAllowed", kDanger, kContainersAndInit, may_be_root_for_polaris,
                     "A `runAsUser` above 0 passes too."),
             kube_linter("run-as-non-root", kOn, kAllContainers, may_be_root_or_in_its_group,
                         "A `runAsUser` above 0 passes too. `runAsGroup: 0` fails."),
             datree("CONTAINERS_INCORRECT_RUNASNONROOT_VALUE", kOff, kContainers.anywhere(), lacks_non_root_flag)});
  table.add({"low-user", "A container's user id is 10000 or more",
             "A low id may belong to an account on the node, whose files the container could then use.",
             "Set `runAsUser` to an id of 10000 or more.", Frame::kContainer, "securityContext:\n  runAsUser: 1000",
             "securityContext:\n  runAsUser: 10001"},
            {datree("CONTAINERS_INCORRECT_RUNASUSER_VALUE_LOWUID", kOn, kContainers, has_low_user,
                    "Only the container's own `runAsUser` is read.")});
  table.add({"low-group", "Group ids are 1000 or more", "Lower ids are the node's system groups, and 0 is root's.",
             "Set `runAsGroup` to an id of 1000 or more.", Frame::kContainer, "securityContext:\n  runAsGroup: 0",
             "securityContext:\n  runAsGroup: 10001"},
            {datree("CONTAINERS_INCORRECT_RUNASGROUP_VALUE_LOWGID", kOff, kPods.anywhere(), has_low_group)});
  table.add({"writable-root", "The root file system is read-only",
             "An intruder who cannot write files can neither replace the program nor install tools.",
             "Set `securityContext.readOnlyRootFilesystem` to true, and mount an `emptyDir` where the program writes.",
             Frame::kContainer, "securityContext:\n  readOnlyRootFilesystem: false",
             "securityContext:\n  readOnlyRootFilesystem: true"},
            {polaris("notReadOnlyRootFilesystem", kWarning, kContainersAndInit, can_write_root),
             kube_linter("no-read-only-root-fs", kOn, kAllContainers, can_write_root).as_template("read-only-root-fs"),
             datree("CONTAINERS_INCORRECT_READONLYROOTFILESYSTEM_VALUE", kOn, kContainers.anywhere(), can_write_root)});
  table.add({"security-context", "Containers have a security context",
             "Without one, the image and the runtime decide what the container may do.",
             "Add a `securityContext` to the container.", Frame::kContainer, "command: [server]",
             "command: [server]\nsecurityContext:\n  runAsNonRoot: true"},
            {datree("CIS_MISSING_KEY_SECURITYCONTEXT", kOff, kContainers.anywhere(), lacks_security_context)});

  const std::string constraints =
      "apiVersion: security.openshift.io/v1\nkind: SecurityContextConstraints\nmetadata: {name: apps}\n";
  table.add_template("scc-deny-privileged-container", objects(kContextConstraints), make_constraints_check);
  table.add({"privileged-constraints", "OpenShift constraints do not admit privileged containers",
             "Everyone who may use the constraints can take over a node.", "Set `allowPrivilegedContainer` to false.",
             Frame::kDocuments, constraints + "allowPrivilegedContainer: true",
             constraints + "allowPrivilegedContainer: false"},
            {kube_linter_from("scc-deny-privileged-container", kOff, "scc-deny-privileged-container",
                              "{allowPrivilegedContainer: true}")});
}

}  // namespace crosscheck::policy
