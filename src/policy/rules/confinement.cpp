#include <algorithm>

#include "base/text.h"
#include "policy/rules/table.h"

namespace crosscheck::policy {
namespace {

constexpr std::string_view kAppArmorAnnotation = "container.apparmor.security.beta.kubernetes.io/";
constexpr std::string_view kSeccompAnnotation = "seccomp.security.alpha.kubernetes.io/pod";

constexpr std::string_view kCapabilitiesToDrop[] = {
    "NET_ADMIN", "CHOWN",   "DAC_OVERRIDE", "FSETID",           "FOWNER",     "MKNOD", "NET_RAW",    "SETGID",
    "SETUID",    "SETFCAP", "SETPCAP",      "NET_BIND_SERVICE", "SYS_CHROOT", "KILL",  "AUDIT_WRITE"};

bool is_every_capability(const Node& capability) { return equal_ignoring_case(capability.text(), "ALL"); }

Node added_capabilities(const Node& container) { return container.at("securityContext.capabilities.add"); }

Node dropped_capabilities(const Node& container) { return container.at("securityContext.capabilities.drop"); }

void report_added(Context& c, const Node& capability) {
  c.fail(capability, "adds the capability {}", capability.text()).as("added-capability");
}

void adds_admin_capability(Context& c, const Node& container) {
  for (const Node capability : added_capabilities(container).items()) {
    std::string name = to_upper_ascii(capability.text());
    if (!c.quirks && name.starts_with("CAP_")) name.erase(0, 4);
    if (name == "ALL" || name == "SYS_ADMIN" || name == "NET_ADMIN") report_added(c, capability);
  }
}

void adds_risky_capability(Context& c, const Node& container) {
  for (const Node capability : c.list(added_capabilities(container))) {
    if (capability.is_one_of({"ALL", "BPF", "MAC_ADMIN", "MAC_OVERRIDE", "NET_ADMIN", "NET_RAW", "PERFMON", "SETPCAP",
                              "SYS_ADMIN", "SYS_BOOT", "SYS_MODULE", "SYS_PTRACE", "SYS_RAWIO"})) {
      report_added(c, capability);
    }
  }
}

void adds_beyond_baseline(Context& c, const Node& container) {
  for (const Node capability : c.list(added_capabilities(container))) {
    if (!capability.is_one_of({"AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD",
                               "NET_BIND_SERVICE", "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"})) {
      report_added(c, capability);
    }
  }
}

void keeps_default_capabilities(Context& c, const Node& container) {
  const Node drop = dropped_capabilities(container);
  const bool all = drop.items().any(is_every_capability);
  const bool each = std::all_of(std::begin(kCapabilitiesToDrop), std::end(kCapabilitiesToDrop), [&](auto name) {
    return drop.items().any([&](const Node& dropped) { return equal_ignoring_case(dropped.text(), name); });
  });
  if (c.quirks ? all == each : !all && !each) c.fail(drop, "keeps capabilities that it probably does not need");
}

void keeps_raw_sockets(Context& c, const Node& container) {
  const Node drop = dropped_capabilities(container);
  if (c.quirks ? !drop.is_list() && !c.is_excused(drop) : !drop.holds({"NET_RAW", "ALL"})) {
    c.fail(drop, "does not drop the capability NET_RAW");
  }
}

std::vector<Matcher> capability_matchers(Parameters& parameters, std::string_view name) {
  std::vector<Matcher> matchers;
  for (const std::string& source : parameters.texts(name)) matchers.emplace_back(source, parameters.origin_of(name));
  return matchers;
}

Check make_capabilities_check(Parameters& parameters) {
  const std::vector<Matcher> forbidden = capability_matchers(parameters, "forbiddenCapabilities");
  const std::vector<Matcher> exceptions = capability_matchers(parameters, "exceptions");
  const auto names_all = [](const Matcher& matcher) { return equal_ignoring_case(matcher.source(), "all"); };
  const bool forbids_all = std::any_of(forbidden.begin(), forbidden.end(), names_all);
  if (forbids_all && forbidden.size() > 1)
    parameters.reject("forbiddenCapabilities", "cannot list others beside `all`");
  if (!forbids_all && !exceptions.empty()) parameters.reject("exceptions", "needs `forbiddenCapabilities: [all]`");
  if (std::any_of(exceptions.begin(), exceptions.end(), names_all))
    parameters.reject("exceptions", "cannot list `all`");

  return [=](Context& c, const Node& container) {
    if (!container.at("securityContext.capabilities").is_set()) return;
    const Node drop = dropped_capabilities(container);
    for (const Matcher& matcher : forbidden) {
      const auto is_covered = [&](const Node& capability) {
        return is_every_capability(capability) || (!forbids_all && matcher.matches(capability.text()));
      };
      for (const Node capability : added_capabilities(container).items()) {
        const auto excepts = [&](const Matcher& exception) { return exception.matches(capability.text()); };
        if (forbids_all ? std::none_of(exceptions.begin(), exceptions.end(), excepts) : is_covered(capability)) {
          report_added(c, capability);
        }
      }
      if (!drop.items().any(is_covered)) c.fail(drop, "does not drop the capability {}", matcher.source());
    }
  };
}

bool has_apparmor(const Context& c, const Node& container) {
  const std::string key = std::string(kAppArmorAnnotation).append(container["name"].text());
  const std::string_view annotation = c.workload.metadata.value()["annotations"][key].str();
  if (c.quirks) return !annotation.empty();
  const Node profile = effective_security_field(c.pod, container, "appArmorProfile.type");
  return profile.is_set() ? profile.text() != "Unconfined" : !annotation.empty() && annotation != "unconfined";
}

bool has_selinux(const Node& owner) {
  const Node options = owner.at("securityContext.seLinuxOptions");
  return options.entries().any([](const Node& option) {
    const std::string_view key = option.key();
    return !option.text().empty() && (key == "user" || key == "role" || key == "type" || key == "level");
  });
}

void is_unconfined(Context& c, const Node& container) {
  const Node seccomp = effective_security_field(c.pod, container, "seccompProfile.type");
  if (!seccomp.text().empty() && seccomp.text() != "Unconfined") return;
  if (dropped_capabilities(container).size() > 0 && !added_capabilities(container).items().any(is_every_capability)) {
    return;
  }
  if (has_apparmor(c, container) || has_selinux(c.pod) || has_selinux(container)) return;
  c.fail(seccomp, "is confined by none of seccomp, AppArmor, SELinux and dropped capabilities");
}

bool turns_seccomp_off(const Node& type) { return type.is_one_of({"Unconfined", "unconfined"}); }

void lacks_seccomp_upstream(Context& c, const Node& pod) {
  const auto sets_profile = [](const Node& owner) {
    return !owner.is_map() || owner.at("securityContext.seccompProfile.type").exists();
  };
  std::vector<Node> owners;
  for (const std::string_view key : {"initContainers", "containers", "ephemeralContainers"}) {
    for (const Node container : c.list(pod[key])) owners.push_back(container);
  }
  if (sets_profile(pod) == std::all_of(owners.begin(), owners.end(), sets_profile)) {
    c.fail(pod.at("securityContext.seccompProfile.type"), "exactly one of the pod and its containers must set seccomp");
  }
  owners.push_back(pod);
  for (const Node& owner : owners) {
    const Node context = owner["securityContext"];
    for (const Node& map : {context, context["seccompProfile"]}) {
      if (map.exists() && !map.is_map()) c.fail(map, "`{}` is not a map", map.key());
    }
    const Node type = context.at("seccompProfile.type");
    if (turns_seccomp_off(type)) c.fail(type, "seccomp is turned off");
  }
}

void lacks_seccomp(Context& c, const Node& pod) {
  if (c.quirks) return lacks_seccomp_upstream(c, pod);
  for (const Node& container : all_containers(pod)) {
    const Node type = effective_security_field(pod, container, "seccompProfile.type");
    if (!type.is_set() || turns_seccomp_off(type)) {
      c.fail(type, "container {} has no seccomp profile", container["name"].shown());
    }
  }
}

void lacks_default_seccomp(Context& c, const Node& root) {
  const Node annotation = root.at("metadata.annotations")[kSeccompAnnotation];
  if (annotation.is_one_of({"runtime/default", "docker/default"}) || c.is_excused(annotation)) return;
  const Node pod = c.quirks ? root.at(c.is(kPod) ? "spec" : "spec.template.spec") : c.workload.spec;
  const Node type = pod.at("securityContext.seccompProfile.type");
  if (!type.is_one_of({"RuntimeDefault", "DockerDefault"}) && !c.is_excused(type)) {
    c.fail(type, "the pod does not use the runtime's seccomp profile");
  }
}

std::vector<Node> selinux_options(Context& c) {
  std::vector<Node> found;
  for (const Node& map : c.nested().maps) {
    if (map.value()["securityContext"].has("seLinuxOptions")) found.push_back(map.at("securityContext.seLinuxOptions"));
  }
  return found;
}

void has_custom_selinux_type(Context& c, const Node&) {
  for (const Node& options : selinux_options(c)) {
    const Node type = options["type"];
    if (c.has(type) && !type.is_one_of({"container_t", "container_init_t", "container_kvm_t"})) {
      c.fail(type, "the SELinux type {} is not one of those for containers", type.shown());
    }
  }
}

Check sets_selinux(std::string_view key) {
  return [key](Context& c, const Node&) {
    for (const Node& options : selinux_options(c)) {
      if (c.has_forbidden(options, key)) c.fail(options[key], "an SELinux {} is set", key);
    }
  };
}

void add_capability_rules(RuleTable& table) {
  table.add(
      {"added-capability", "Containers add no dangerous capability",
       "Capabilities such as SYS_ADMIN and NET_ADMIN are enough to leave the container or to redirect the "
       "node's traffic.",
       "Remove it from `capabilities.add`.", Frame::kContainer,
       "securityContext:\n  capabilities:\n    add: [SYS_ADMIN]",
       "securityContext:\n  capabilities:\n    add: [NET_BIND_SERVICE]"},
      {polaris("dangerousCapabilities", kDanger, kContainersAndInit, adds_admin_capability,
               "Fails ALL, SYS_ADMIN and NET_ADMIN."),
       datree("CONTAINERS_INVALID_CAPABILITIES_VALUE", kOff, kContainers.anywhere(), adds_risky_capability,
              "Fails ALL, BPF, MAC_ADMIN, MAC_OVERRIDE, NET_ADMIN, NET_RAW, PERFMON, SETPCAP, SYS_ADMIN, SYS_BOOT, "
              "SYS_MODULE, SYS_PTRACE and SYS_RAWIO."),
       datree("EKS_INVALID_CAPABILITIES_EKS", kOff, kContainers.anywhere(), adds_beyond_baseline,
              "Fails whatever the baseline Pod Security Standard does not allow.")});
  table.add_template("verify-container-capabilities", kAllContainers, make_capabilities_check);
  table.add({"kept-capabilities", "Containers drop the capabilities that they do not need",
             "The runtime grants over a dozen. With one of them, NET_RAW, a process can forge packets.",
             "Set `securityContext.capabilities.drop` to `[ALL]`.", Frame::kContainer,
             "securityContext:\n  capabilities: {}", "securityContext:\n  capabilities:\n    drop: [ALL]"},
            {polaris("insecureCapabilities", kWarning, kContainersAndInit, keeps_default_capabilities,
                     "Wants ALL dropped, or NET_ADMIN and each of the runtime's 14."),
             kube_linter_from("drop-net-raw-capability", kOn, "verify-container-capabilities",
                              "{forbiddenCapabilities: [NET_RAW]}"),
             datree("CIS_MISSING_VALUE_DROP_NET_RAW", kOff, kContainers.anywhere(), keeps_raw_sockets)});
}

}  // namespace

void add_confinement_rules(RuleTable& table) {
  table.start_topic("Capabilities, seccomp and SELinux");
  add_capability_rules(table);
  table.add({"unconfined", "Containers run under a seccomp profile",
             "A profile blocks the rarely used system calls through which most container escapes go.",
             "Set `securityContext.seccompProfile.type` to `RuntimeDefault` on the pod.", Frame::kPodSpec,
             "securityContext:\n  seccompProfile: {type: Unconfined}",
             "securityContext:\n  seccompProfile: {type: RuntimeDefault}"},
            {polaris("linuxHardening", kWarning, kContainersAndInit, is_unconfined,
                     "AppArmor, SELinux options or any dropped capability passes too."),
             datree("CONTAINERS_INCORRECT_SECCOMP_PROFILE", kOff, kPods, lacks_seccomp),
             datree("CIS_INVALID_VALUE_SECCOMP_PROFILE", kOff, objects(kStandardWorkloads), lacks_default_seccomp,
                    "Wants the runtime's own profile, set on the pod.")});
  table.add({"selinux-override", "SELinux's container policy is not overridden",
             "Another type, user or role can take a process out of the policy that keeps it from the node's files.",
             "Set only `level`, or use the type `container_t`.", Frame::kContainer,
             "securityContext:\n  seLinuxOptions: {type: spc_t, user: system_u, role: system_r}",
             "securityContext:\n  seLinuxOptions: {type: container_t}"},
            {datree("EKS_INVALID_SELINUXOPTIONS_TYPE_VALUE", kOff, objects(kAnyKind), has_custom_selinux_type),
             datree("EKS_INVALID_SELINUXOPTIONS_USER_VALUE", kOff, objects(kAnyKind), sets_selinux("user")),
             datree("EKS_INVALID_SELINUXOPTIONS_ROLE_VALUE", kOff, objects(kAnyKind), sets_selinux("role"))});
}

}  // namespace crosscheck::policy
