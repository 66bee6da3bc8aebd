#include <algorithm>

#include "base/text.h"
#include "policy/rules/table.h"

namespace crosscheck::policy {
namespace {

constexpr std::string_view kDockerSocket = "/var/run/docker.sock";
constexpr std::string_view kSubPathKey = "subPath";

Check shares_with_node(std::string_view key, std::string_view what) {
  return [=](Context& c, const Node& pod) {
    if (pod[key].is(true) || pod[key].is_one_of({"true"})) c.fail(pod[key], "the pod shares the node's {}", what);
  };
}

void binds_host_port(Context& c, const Node& container) {
  for (const Node port : c.list(container["ports"])) {
    if (c.is_raw() ? c.has_forbidden(port, "hostPort") : port["hostPort"].integer() != 0) {
      c.fail(port["hostPort"], "binds port {} of the node", port["hostPort"].shown());
    }
  }
}

void has_host_volume(Context& c, const Node& pod) {
  for (const Node volume : c.list(pod["volumes"])) {
    if (c.has_forbidden(volume, "hostPath")) {
      c.fail(volume["hostPath"], "the volume {} is the node's {}", volume["name"].shown(),
             volume.at("hostPath.path").shown());
    }
  }
}

/// The `hostPath` of the volume that a mount names, or an absent node.
Node host_path_of(const Node& pod, const Node& mount) {
  for (const Node volume : pod["volumes"].items()) {
    if (volume.value()["name"] == mount.value()["name"] && volume["hostPath"].is_set()) return volume["hostPath"];
  }
  return {};
}

Check make_host_mounts_check(Parameters& parameters) {
  return [directories = parameters.patterns("dirs")](Context& c, const Node& container) {
    for (const Node mount : container["volumeMounts"].items()) {
      const Node host_path = host_path_of(c.pod, mount);
      if (!host_path.exists()) continue;
      const std::string_view path = host_path["path"].text();
      const std::string_view tidy = path.size() > 1 && path.ends_with('/') ? path.substr(0, path.size() - 1) : path;
      if (matches_any(directories, path) || (!c.quirks && matches_any(directories, tidy))) {
        c.fail(host_path, "mounts the node's {}", host_path["path"].shown()).as("host-path");
      }
    }
  };
}

void uses_docker_socket(Context& c, const Node& pod) {
  for (const Node volume : c.list(pod["volumes"])) {
    if (volume.at("hostPath.path").text() == kDockerSocket) {
      c.fail(volume["hostPath"], "a volume is the node's Docker socket").as("host-path");
    }
  }
  for (const Node container : c.list(pod["containers"])) {
    for (const Node mount : c.list(container["volumeMounts"])) {
      if (mount["mountPath"].text() == kDockerSocket) c.fail(mount["mountPath"], "a Docker socket is mounted");
    }
  }
}

void writes_to_host(Context& c, const Node& container) {
  if (c.is_raw()) {
    // Upstream's query gives up at the first container that mounts nothing.
    for (const Node earlier : c.pod["containers"].items()) {
      if (&earlier.value() == &container.value()) break;
      if (!earlier["volumeMounts"].is_list()) return;
    }
  }
  for (const Node mount : container["volumeMounts"].items()) {
    const Node host_path = host_path_of(c.pod, mount);
    if (host_path.exists() && !mount["readOnly"].is(true)) {
      c.fail(mount["readOnly"], "can write to the node's {}", host_path["path"].shown());
    }
  }
}

void uses_sub_path(Context& c, const Node& container) {
  for (const Node mount : c.list(container["volumeMounts"])) {
    if (c.has(mount[kSubPathKey])) c.fail(mount[kSubPathKey], "mounts a volume by `subPath`");
  }
}

/// The pod's containers. Two of Polaris' schemas also fail a pod that has no list of them.
Children containers_for_polaris(Context& c, const Node& pod) {
  const Node containers = pod["containers"];
  if (c.quirks && !containers.is_list())
    c.fail(containers, "the pod has no containers").as("no-containers", "Add one.");
  return containers.items();
}

void report_host_process(Context& c, const Node& options) {
  const Node flag = options["hostProcess"];
  if (c.has(flag) && !flag.is(false)) c.fail(flag, "a Windows container runs as a process of the node");
}

void runs_host_process(Context& c, const Node& pod) {
  report_host_process(c, pod.at("securityContext.windowsOptions"));
  for (const Node container : containers_for_polaris(c, pod)) {
    report_host_process(c, container.at("securityContext.windowsOptions"));
  }
}

void runs_host_process_anywhere(Context& c, const Node&) {
  for (const Node& map : c.nested().maps) {
    if (map.value().has("windowsOptions")) report_host_process(c, map["windowsOptions"]);
  }
}

void changes_proc_mount(Context& c, const Node& pod) {
  for (const Node container : containers_for_polaris(c, pod)) {
    const Node mount = container.at("securityContext.procMount");
    if (mount.is_set() && mount.text() != "Default") {
      c.fail(mount, "container {} sees all of /proc", container["name"].shown());
    }
  }
}

void unmasks_proc(Context& c, const Node& container) {
  const Node mount = container.at("securityContext.procMount");
  if (equal_ignoring_case(mount.text(), "Unmasked")) c.fail(mount, "sees all of /proc");
}

Check make_sysctls_check(Parameters& parameters) {
  return [prefixes = parameters.texts("unsafeSysCtls")](Context& c, const Node& pod) {
    for (const Node sysctl : pod.at("securityContext.sysctls").items()) {
      const Node name = sysctl["name"];
      if (std::any_of(prefixes.begin(), prefixes.end(),
                      [&](const auto& one) { return name.text().starts_with(one); })) {
        c.fail(name, "the pod sets the kernel parameter {}", name.shown());
      }
    }
  };
}

void add_host_namespace_rules(RuleTable& table) {
  const Check pid = shares_with_node("hostPID", "processes");
  const Check ipc = shares_with_node("hostIPC", "shared memory");
  const Check network = shares_with_node("hostNetwork", "network");
  table.add({"host-pid", "Pods do not share the node's processes",
             "Such a pod sees every process on the node, with its arguments and often its environment.",
             "Remove `hostPID`.", Frame::kPodSpec, "hostPID: true", "hostPID: false"},
            {polaris("hostPIDSet", kDanger, kPods, pid), kube_linter("host-pid", kOn, kPods, pid),
             datree("CONTAINERS_INCORRECT_HOSTPID_VALUE_TRUE", kOff, kPods, pid)});
  table.add({"host-ipc", "Pods do not share the node's shared memory",
             "Such a pod can read and change the shared memory and message queues of the node's processes.",
             "Remove `hostIPC`.", Frame::kPodSpec, "hostIPC: true", "hostIPC: false"},
            {polaris("hostIPCSet", kDanger, kPods, ipc), kube_linter("host-ipc", kOn, kPods, ipc),
             datree("CONTAINERS_INCORRECT_HOSTIPC_VALUE_TRUE", kOff, kPods, ipc)});
  table.add({"host-network", "Pods do not share the node's network",
             "Such a pod reaches what listens on the node's loopback address, and network policies do not apply to it.",
             "Remove `hostNetwork`, and expose the pod through a Service.", Frame::kPodSpec, "hostNetwork: true",
             "hostNetwork: false"},
            {polaris("hostNetworkSet", kDanger, kPods, network), kube_linter("host-network", kOn, kPods, network),
             datree("CONTAINERS_INCORRECT_HOSTNETWORK_VALUE_TRUE", kOff, kPods, network)});
  table.add({"host-port", "Containers bind no port of the node",
             "The port is open to whatever reaches the node, and only one such pod fits on each node.",
             "Remove `hostPort`, and expose the port through a Service.", Frame::kContainer,
             "ports:\n  - {containerPort: 8080, hostPort: 8080}", "ports:\n  - {containerPort: 8080}"},
            {polaris("hostPortSet", kWarning, kContainersAndInit, binds_host_port),
             datree("CONTAINERS_INCORRECT_KEY_HOSTPORT", kOn, kAllContainers.anywhere(), binds_host_port)});
  table.add({"host-process", "Windows containers are not host processes",
             "A host process runs outside any container, with the rights of an account on the node.",
             "Remove `hostProcess`.", Frame::kPodSpec, "securityContext:\n  windowsOptions: {hostProcess: true}",
             "securityContext:\n  windowsOptions: {hostProcess: false}"},
            {polaris("hostProcess", kWarning, kPods, runs_host_process),
             datree("EKS_INVALID_HOSTPROCESS_VALUE", kOff, objects(kAnyKind), runs_host_process_anywhere)});
}

std::string pod_with_mount(std::string_view volume, std::string_view mount) {
  return fmt::format(
      "volumes:\n  - {{name: data, {}}}\ncontainers:\n  - name: web\n    volumeMounts:\n"
      "      - {{name: data, {}}}",
      volume, mount);
}

void add_host_volume_rules(RuleTable& table) {
  table.add_template("host-mounts", kAllContainers, make_host_mounts_check);
  table.add(
      {"host-path", "Pods mount no folder of the node",
       "The node's files include the kubelet's credentials and other pods' data, and they stay behind when the "
       "pod moves.",
       "Use an `emptyDir`, a ConfigMap or a PersistentVolumeClaim instead.", Frame::kPodSpec,
       pod_with_mount("hostPath: {path: /etc}", "mountPath: /data"),
       pod_with_mount("emptyDir: {}", "mountPath: /data")},
      {polaris("hostPathSet", kWarning, kPods, has_host_volume),
       kube_linter_from("sensitive-host-mounts", kOn, "host-mounts", "{dirs: ['^/(|boot|dev|etc|lib|proc|sys|usr)$']}"),
       datree("CONTAINERS_INCORRECT_KEY_HOSTPATH", kOn, kPods.anywhere(), has_host_volume)});
  table.add({"docker-socket", "Pods do not mount the Docker socket",
             "Whoever can write to it can start a privileged container on the node.",
             "Remove the mount, and build images with a tool that needs no daemon.", Frame::kPodSpec,
             pod_with_mount("hostPath: {path: /var/run/docker.sock}", "mountPath: /run/docker"),
             pod_with_mount("emptyDir: {}", "mountPath: /build")},
            {kube_linter_from("docker-sock", kOn, "host-mounts", "{dirs: ['docker.sock$']}"),
             datree("CONTAINERS_INCORRECT_PATH_VALUE_DOCKERSOCKET", kOff, kPods, uses_docker_socket)});
  table.add(
      {"writable-host-path", "Folders of the node are mounted read-only",
       "A container that can write to the node's files can plant a program or a link there.",
       "Set `readOnly` to true on the mount.", Frame::kPodSpec,
       pod_with_mount("hostPath: {path: /var/log}", "mountPath: /logs"),
       pod_with_mount("hostPath: {path: /var/log}", "mountPath: /logs, readOnly: true")},
      {kube_linter("writable-host-mount", kOff, kAllContainers, writes_to_host),
       datree("EKS_INVALID_HOSTPATH_MOUNT_READONLY_VALUE", kOff, kContainers.anywhere().if_listed(), writes_to_host)});
  table.add({"sub-path", "Volumes are not mounted by `subPath`",
             "On kubelets without the fix for CVE-2021-25741, a link in the volume leads such a mount to the node's "
             "files.",
             "Mount the whole volume.", Frame::kPodSpec, pod_with_mount("emptyDir: {}", "mountPath: /data, subPath: a"),
             pod_with_mount("emptyDir: {}", "mountPath: /data")},
            {datree("CONTAINER_CVE2021_25741_INCORRECT_SUBPATH_KEY", kOff, kContainers.anywhere(), uses_sub_path)});
}

}  // namespace

void add_host_rules(RuleTable& table) {
  table.start_topic("The node");
  add_host_namespace_rules(table);
  add_host_volume_rules(table);
  table.add({"proc-mount", "/proc stays masked",
             "The runtime hides the parts of /proc through which the node's kernel can be read or changed.",
             "Remove `procMount`.", Frame::kContainer, "securityContext:\n  procMount: Unmasked",
             "securityContext:\n  procMount: Default"},
            {polaris("procMount", kWarning, kPods, changes_proc_mount),
             kube_linter("unsafe-proc-mount", kOff, kAllContainers, unmasks_proc)});
  table.add_template("unsafe-sysctls", kPods, make_sysctls_check);
  table.add({"sysctl", "Pods set no unsafe kernel parameter",
             "These parameters can exhaust or disturb what the pod shares with others on its node.",
             "Remove the entry from `sysctls`.", Frame::kPodSpec,
             "securityContext:\n  sysctls:\n    - {name: kernel.msgmax, value: \"65536\"}", "securityContext: {}"},
            {kube_linter_from("unsafe-sysctls", kOn, "unsafe-sysctls",
                              "{unsafeSysCtls: [kernel.msg, kernel.sem, kernel.shm, fs.mqueue., net.]}")});
}

}  // namespace crosscheck::policy
