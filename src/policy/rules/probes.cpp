#include "policy/rules/table.h"

namespace crosscheck::policy {
namespace {

constexpr std::string_view kProbeKeys[] = {"livenessProbe", "readinessProbe", "startupProbe"};

Check lacks_probe(std::string_view key, std::string_view word) {
  return [=](Context& c, const Node& container) {
    if ((c.quirks || !c.in_job) && c.lacks(container[key])) c.fail(container[key], "has no {} probe", word);
  };
}

bool declares_tcp_port(const Node& container, const Node& wanted) {
  return container["ports"].items().any([&](const Node& port) {
    if (!port["protocol"].text().empty() && port["protocol"].text() != "TCP") return false;
    return wanted.is_string() ? port["name"].text() == wanted.text()
                              : port["containerPort"].integer() == wanted.integer();
  });
}

Check probes_undeclared_port(std::string_view key) {
  return [key](Context& c, const Node& container) {
    const Node probe = container[key];
    for (const std::string_view handler : {"httpGet", "tcpSocket", "grpc"}) {
      if (!probe.value()[handler].is_map()) continue;
      const Node port = probe[handler]["port"];
      if (declares_tcp_port(container, port)) continue;
      c.fail(port, "does not declare port {}, which its `{}` uses", port.shown(), key);
      return;
    }
  };
}

bool has_some_probe(const Node& container) {
  const doc::Value& value = container.value();
  return !value.is_map() || value.has("livenessProbe") || value.has("readinessProbe") || value.has("startupProbe");
}

Check lacks_probe_setting(std::string_view setting, int minimum) {
  return [=](Context& c, const Node& container) {
    if (c.quirks && !c.pod["containers"].items().all(has_some_probe)) return;
    for (const std::string_view key : kProbeKeys) {
      if (!container[key].is_map()) continue;
      const Node value = container[key][setting];
      const bool only_one = setting == "successThreshold" && key != "readinessProbe";
      if (!c.has(value)) {
        c.fail(value, "does not set `{}` in its `{}`", setting, key);
      } else if (only_one ? value.integer() != 1 : value.is_below(minimum)) {
        c.fail(value, "has `{}` {} in its `{}`; it must be {}{}", setting, value.shown(), key,
               only_one ? "" : "at least ", minimum);
      }
    }
  };
}

void lacks_pre_stop(Context& c, const Node& container) {
  const Node hook = container.at("lifecycle.preStop");
  if (!hook.is_map() && !c.is_excused(hook)) c.fail(hook, "has no `preStop` hook");
}

std::string probes_on_port(std::string_view port) {
  std::string text = "ports:\n  - {name: http, containerPort: 8080}";
  for (const std::string_view key : kProbeKeys) text += fmt::format("\n{}:\n  tcpSocket: {{port: {}}}", key, port);
  return text;
}

}  // namespace

void add_probe_rules(RuleTable& table) {
  table.start_topic("Probes and hooks");
  const Check liveness = lacks_probe("livenessProbe", "liveness");
  const Check readiness = lacks_probe("readinessProbe", "readiness");
  table.add({"liveness-probe", "Containers have a liveness probe",
             "Without one, a program that hangs is never restarted. Jobs need none.", "Add a `livenessProbe`.",
             Frame::kContainer, "command: [server]",
             "command: [server]\nlivenessProbe:\n  httpGet: {path: /healthz, port: 8080}"},
            {polaris("livenessProbeMissing", kWarning, kContainers.except(kJobs), liveness),
             kube_linter("no-liveness-probe", kOff, kContainers, liveness).as_template("liveness-probe"),
             datree("CONTAINERS_MISSING_LIVENESSPROBE_KEY", kOn, kContainers.if_listed(), liveness)});
  table.add({"readiness-probe", "Containers have a readiness probe",
             "Without one, a pod gets requests before it can serve them, and a broken rollout goes on to the end. "
             "Jobs need none.",
             "Add a `readinessProbe`.", Frame::kContainer, "command: [server]",
             "command: [server]\nreadinessProbe:\n  httpGet: {path: /ready, port: 8080}"},
            {polaris("readinessProbeMissing", kWarning, kContainers.except(kJobs), readiness),
             kube_linter("no-readiness-probe", kOff, kContainers, readiness).as_template("readiness-probe"),
             datree("CONTAINERS_MISSING_READINESSPROBE_KEY", kOn, kContainers.if_listed(), readiness)});
  table.add({"probe-port", "Probes use a declared TCP port",
             "A probe of another port is usually a slip, and the pod then restarts for ever or is never ready.",
             "Use the name or number of one of the container's `ports`, or declare this one.", Frame::kContainer,
             probes_on_port("8081"), probes_on_port("http")},
            {kube_linter("liveness-port", kOn, kContainers, probes_undeclared_port("livenessProbe")),
             kube_linter("readiness-port", kOn, kContainers, probes_undeclared_port("readinessProbe")),
             kube_linter("startup-port", kOn, kContainers, probes_undeclared_port("startupProbe"))});

  constexpr Target kProbed = kContainers.anywhere().if_listed();
  const std::string probe = "readinessProbe:\n  httpGet: {path: /ready, port: 8080}";
  table.add(
      {"probe-timing", "Probes state their timing",
       "The defaults, such as a timeout of one second, suit few programs. Writing them out shows that they were "
       "chosen.",
       "Write the setting out in the probe.", Frame::kContainer, probe,
       probe + "\n  initialDelaySeconds: 5\n  periodSeconds: 10\n  timeoutSeconds: 3\n  successThreshold: 1\n"
               "  failureThreshold: 3"},
      {datree("CONTAINERS_INCORRECT_INITIALDELAYSECONDS_VALUE", kOff, kProbed,
              lacks_probe_setting("initialDelaySeconds", 0)),
       datree("CONTAINERS_INCORRECT_PERIODSECONDS_VALUE", kOff, kProbed, lacks_probe_setting("periodSeconds", 1)),
       datree("CONTAINERS_INCORRECT_TIMEOUTSECONDS_VALUE", kOff, kProbed, lacks_probe_setting("timeoutSeconds", 1)),
       datree("CONTAINERS_INCORRECT_SUCCESSTHRESHOLD_VALUE", kOff, kProbed, lacks_probe_setting("successThreshold", 1),
              "It must be exactly 1 for liveness and start-up."),
       datree("CONTAINERS_INCORRECT_FAILURETHRESHOLD_VALUE", kOff, kProbed,
              lacks_probe_setting("failureThreshold", 1))});
  table.add({"pre-stop", "Containers have a `preStop` hook",
             "A pod is told to stop before it has left every load balancer. A short pause lets the last requests in.",
             "Add `lifecycle.preStop`.", Frame::kContainer, "command: [server]",
             "command: [server]\nlifecycle:\n  preStop:\n    sleep: {seconds: 5}"},
            {datree("CONTAINERS_MISSING_PRESTOP_KEY", kOff, kContainers.anywhere(), lacks_pre_stop)});
}

}  // namespace crosscheck::policy
