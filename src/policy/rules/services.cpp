#include <algorithm>

#include "base/text.h"
#include "policy/engine/labels.h"
#include "policy/rules/examples.h"
#include "policy/rules/table.h"

namespace crosscheck::policy {
namespace {

constexpr std::size_t kMaxPortNameLength = 15;
constexpr std::int64_t kFirstUnprivilegedPort = 1024;
constexpr std::int64_t kLastPort = 65535;

bool has_own_endpoints(const Context& c) {
  const doc::Value owner = doc::Value::map({{"kubernetes.io/service-name", c.object.name}});
  const auto is_owned = [&](const Object& slice) { return has_labels(slice.root.at("metadata.labels"), Node(owner)); };
  return !c.inventory->named(kEndpoints, c.namespaces(), c.object.name).empty() ||
         c.inventory->maybe_labelled(kEndpointSlice, c.namespaces(), Node(owner)).any(is_owned);
}

Check make_dangling_service_check(Parameters& parameters) {
  return [ignored = parameters.texts("ignoredLabels")](Context& c, const Node& root) {
    if (!c.is(kService) || root.at("spec.type").text() == "ExternalName") return;
    const Node selector = root.at("spec.selector");
    if (selector.size() == 0) {
      if (c.quirks || !has_own_endpoints(c)) c.fail(selector, "the Service has no selector");
      return;
    }
    doc::Value labels = selector.value();
    for (const std::string& key : ignored) labels.erase(key);
    const Node wanted(labels);
    const auto is_selected = [&](const Object& pods) { return has_labels(pods.workload.metadata["labels"], wanted); };
    if (!are_valid_labels(wanted)) {
      c.fail(selector, "the selector is not valid");
    } else if (!c.inventory->maybe_labelled(kWorkload, c.namespaces(), wanted).any(is_selected)) {
      c.fail(selector, "no pod has the labels {}", wanted.shown());
    }
  };
}

bool is_port_name(std::string_view name) {
  const auto is_letter = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  const auto is_allowed = [&](char letter) {
    return is_letter(letter) || (letter >= '0' && letter <= '9') || letter == '-';
  };
  return name.size() <= kMaxPortNameLength && std::any_of(name.begin(), name.end(), is_letter) &&
         std::all_of(name.begin(), name.end(), is_allowed) && !has_substring(name, "--") && name.front() != '-' &&
         name.back() != '-';
}

void has_invalid_port(Context& c, const Node& root) {
  for (const Node& container : all_containers(c.workload.spec)) {
    for (const Node port : container["ports"].items()) {
      const Node name = port["name"];
      if (!name.text().empty() && !is_port_name(name.text())) c.fail(name, "{} is not a port name", name.shown());
    }
  }
  if (!c.is(kService)) return;
  for (const Node port : root.at("spec.ports").items()) {
    const Node target = port["targetPort"];
    if (target.is_string() ? !is_port_name(target.text()) : target.integer() < 0 || target.integer() > kLastPort) {
      c.fail(target, "{} is not a port name or number", target.shown());
    }
  }
}

Check make_port_check(Parameters& parameters) {
  return [number = parameters.integer("port").value_or(0), protocol = parameters.matcher("protocol")](
             Context& c, const Node& container) {
    for (const Node port : container["ports"].items()) {
      const std::string_view used = port["protocol"].text().empty() ? "TCP" : port["protocol"].text();
      if (port["containerPort"].integer() == number && protocol.matches(used)) {
        c.fail(port["containerPort"], "listens on {} port {}", used, number);
      }
    }
  };
}

void uses_privileged_port(Context& c, const Node& container) {
  for (const Node port : container["ports"].items()) {
    const Node number = port["containerPort"];
    if (number.integer() > 0 && number.integer() < kFirstUnprivilegedPort) {
      c.fail(number, "listens on port {}, below {}", number.integer(), kFirstUnprivilegedPort);
    }
  }
}

Check make_service_type_check(Parameters& parameters) {
  return [forbidden = parameters.texts("forbiddenServiceTypes")](Context& c, const Node& root) {
    const Node type = root.at("spec.type");
    const auto is_this = [&](const std::string& name) { return equal_ignoring_case(name, type.text()); };
    if (c.is(kService) && std::any_of(forbidden.begin(), forbidden.end(), is_this)) {
      c.fail(type, "the Service is of type {}", type.text());
    }
  };
}

void opens_node_port(Context& c, const Node& root) {
  if (c.quirks && (!root["apiVersion"].exists() || c.object.api_version == "serving.knative.dev/v1")) return;
  const Node type = root.at("spec.type");
  if (c.has(type) && (!type.is_string() || type.text() == "NodePort")) {
    c.fail(type, "the Service is of type {}", type.text());
  }
}

void monitors_nothing(Context& c, const Node& root) {
  if (!c.is(kServiceMonitor)) return;
  const Node selector = root.at("spec.selector");
  const Node wanted = selector["matchLabels"];
  const bool everywhere = root.at("spec.namespaceSelector.any").is(true);
  Namespaces namespaces;
  for (const Node name : root.at("spec.namespaceSelector.matchNames").items()) namespaces.push_back(name.text());
  if (c.quirks && wanted.size() == 0 && namespaces.empty() && !everywhere) {
    c.fail(selector, "the ServiceMonitor has no selector");
    return;
  }
  if (namespaces.empty() && !c.quirks) namespaces = c.namespaces();
  if (everywhere) namespaces.clear();
  const auto is_selected = [&](const Object& service) {
    const Node labels = service.root.at("metadata.labels");
    return c.quirks ? has_labels(labels, wanted) : selects(selector, labels);
  };
  if (!are_valid_labels(wanted) || !c.inventory->maybe_labelled(kService, namespaces, wanted).any(is_selected)) {
    c.fail(selector, "the selector matches no Service");
  }
}

void check_ingress_backend(Context& c, const Node& backend) {
  const Node service = backend["service"];
  if (!service.is_set()) return;
  const bool by_name = !service.at("port.name").text().empty();
  const Node wanted = service.at(by_name ? "port.name" : "port.number");
  const auto is_wanted = [&](const Node& port) {
    return by_name ? port["name"].text() == wanted.text() : port["port"].integer() == wanted.integer();
  };
  const auto has_port = [&](const Object& other) { return other.root.at("spec.ports").items().any(is_wanted); };
  if (!c.inventory->named(kService, c.namespaces(), service["name"].text()).any(has_port)) {
    c.fail(service, "there is no Service {} with port {}", service["name"].shown(), wanted.shown());
  }
}

void routes_to_nothing(Context& c, const Node& root) {
  if (!c.is(kIngress)) return;
  check_ingress_backend(c, root.at("spec.defaultBackend"));
  for (const Node rule : root.at("spec.rules").items()) {
    for (const Node path : rule.at("http.paths").items()) check_ingress_backend(c, path["backend"]);
  }
}

void lacks_tls(Context& c, const Node& root) {
  const Node tls = root.at("spec.tls");
  if (!tls.is_list() || (!c.quirks && tls.size() == 0)) c.fail(tls, "the Ingress has no TLS settings");
}

void takes_every_host(Context& c, const Node& root) {
  for (const Node rule : c.list(root.at("spec.rules"))) {
    const Node host = rule["host"];
    if (c.has(host) && (!host.is_string() || host.text() == "*")) c.fail(host, "the host is {}", host.shown());
  }
}

void has_server_snippet(Context& c, const Node& root) {
  for (const Node annotation : root.at("metadata.annotations").entries()) {
    if (annotation.key().ends_with("server-snippet")) c.fail(annotation, "the Ingress injects NGINX configuration");
  }
}

void allows_snippets(Context& c, const Node& root) {
  const Node metadata = root["metadata"];
  const bool is_nginx = metadata["name"].is_one_of({"nginx-config", "nginx-conf", "ingress-nginx-controller"}) ||
                        metadata["namespace"].is_one_of({"ingress-nginx", "nginx-ingress"}) ||
                        (c.quirks && !metadata.is_map());
  const Node allowed = root.at("data.allow-snippet-annotations");
  if (is_nginx && allowed.text() != "false" && !c.is_excused(allowed)) {
    c.fail(allowed, "snippet annotations are not turned off");
  }
}

void has_local_endpoint(Context& c, const Node& root) {
  for (const Node endpoint : c.list(root["endpoints"])) {
    for (const Node address : c.list(endpoint["addresses"])) {
      if (!address.is_string() || address.text().starts_with("127.") || address.text().starts_with("169.254.")) {
        c.fail(address, "{} is a loopback or link-local address", address.shown());
      }
    }
  }
}

Check make_dns_option_check(Parameters& parameters) {
  return [key = parameters.text("key"), value = parameters.text("value")](Context& c, const Node& pod) {
    const Node options = pod.at("dnsConfig.options");
    const auto is_wanted = [&](const Node& option) {
      return option["name"].text() == key && option["value"].is_one_of({value});
    };
    if (!options.items().any(is_wanted)) c.fail(options, "the DNS option `{}` is not set to \"{}\"", key, value);
  };
}

std::string example_service(std::string_view spec) {
  return example_object("v1", "Service", "web", fmt::format("spec:\n  {}", spec));
}

std::string example_ingress(std::string_view spec) {
  return example_object("networking.k8s.io/v1", "Ingress", "web", fmt::format("spec:\n  {}", spec));
}

void add_port_rules(RuleTable& table) {
  table.add({"port-name", "Port names and numbers are valid",
             "A port name has at most 15 lower-case letters, digits and single dashes. The API server rejects others.",
             "Use a shorter name, or a number from 1 to 65535.", Frame::kContainer,
             "ports:\n  - {name: prometheus_metrics, containerPort: 9090}",
             "ports:\n  - {name: metrics, containerPort: 9090}"},
            {kube_linter("invalid-target-ports", kOn, objects(kDeploymentLike | kService), has_invalid_port)
                 .as_template("target-port")});
  table.add_template("ports", kAllContainers, make_port_check);
  table.add(
      {"ssh", "Containers run no SSH server", "It is a way in that the cluster's access control and audit log miss.",
       "Remove the port, and use `kubectl exec` or `kubectl debug`.", Frame::kContainer,
       "ports:\n  - {containerPort: 22}", "ports:\n  - {containerPort: 8080}"},
      {kube_linter_from("ssh-port", kOn, "ports", "{port: 22, protocol: TCP}")});
  table.add({"low-port", "Containers listen on ports from 1024 up",
             "Binding a lower one takes root or a capability, and a Service can map any port to any other.",
             "Listen on a higher port, and keep the low one in the Service.", Frame::kContainer,
             "ports:\n  - {containerPort: 80}", "ports:\n  - {containerPort: 8080}"},
            {kube_linter("privileged-ports", kOff, kAllContainers, uses_privileged_port)});
  table.add_template("dnsconfig-options", kPods, make_dns_option_check);
  table.add({"dns-options", "Pods lower `ndots`",
             "With the default of 5, every outside name is first tried under each of the cluster's search domains.",
             "Add the option to `dnsConfig.options`.", Frame::kPodSpec, "dnsConfig: {}",
             "dnsConfig:\n  options:\n    - {name: ndots, value: \"2\"}"},
            {kube_linter_from("dnsconfig-options", kOff, "dnsconfig-options", "{key: ndots, value: '2'}")});
}

void add_ingress_rules(RuleTable& table) {
  const std::string service = example_service("ports:\n    - {port: 80}");
  table.add(
      {"ingress-backend", "An Ingress routes to Services that exist", "Requests for any other get an error page.",
       "Correct the Service's name or port, or add it to the input.", Frame::kDocuments,
       example_stream(service, example_ingress("defaultBackend:\n    service: {name: web, port: {number: 8080}}")),
       example_stream(service, example_ingress("defaultBackend:\n    service: {name: web, port: {number: 80}}"))},
      {kube_linter("dangling-ingress", kOff, objects(kIngress), routes_to_nothing)});
  const std::string rules = "rules:\n    - host: shop.example.com";
  table.add({"ingress-tls", "An Ingress uses TLS", "Without it, anyone on the way can read and change the traffic.",
             "Add `spec.tls`.", Frame::kDocuments, example_ingress(rules),
             example_ingress(rules + "\n  tls:\n    - {hosts: [shop.example.com], secretName: shop-tls}")},
            {polaris("tlsSettingsMissing", kWarning, objects(kIngress), lacks_tls)});
  table.add({"ingress-wildcard", "An Ingress names its hosts", "`*` would send every host's traffic to one backend.",
             "Name the host, or a domain such as `*.example.com`.", Frame::kDocuments,
             example_ingress("rules:\n    - host: \"*\""), example_ingress(rules)},
            {datree("INGRESS_INCORRECT_HOST_VALUE_PERMISSIVE", kOn, objects(kIngress), takes_every_host)});
  const auto configuration = [](std::string_view allowed) {
    return example_object("v1", "ConfigMap", "ingress-nginx-controller",
                          fmt::format("data:\n  allow-snippet-annotations: \"{}\"", allowed));
  };
  table.add(
      {"nginx-snippets", "ingress-nginx takes no configuration snippets",
       "Through a snippet, whoever may create an Ingress can read the controller's token, and with it every "
       "Secret (CVE-2021-25742).",
       "Set `allow-snippet-annotations` to \"false\", and remove `server-snippet` annotations.", Frame::kDocuments,
       example_stream(configuration("true"),
                      "apiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata:\n  name: web\n  annotations:\n"
                      "    nginx.ingress.kubernetes.io/server-snippet: return 403;"),
       configuration("false")},
      {datree("CONFIGMAP_CVE2021_25742_INCORRECT_SNIPPET_ANNOTATIONS_VALUE", kOff, objects(kConfigMap),
              allows_snippets),
       datree("INGRESS_CVE2021_25742_INCORRECT_SERVER_SNIPPET_KEY", kOff, objects(kIngress), has_server_snippet)});
}

}  // namespace

void add_service_rules(RuleTable& table) {
  table.start_topic("Services, ports and ingress");
  table.add_template("dangling-service", objects(kDeploymentLike), make_dangling_service_check);
  table.add({"service-selector", "A Service selects some pods",
             "A Service whose selector matches nothing is accepted, and refuses every connection.",
             "Give the selector the labels of the pod template, or add the workload to the input.", Frame::kDocuments,
             example_stream(example_deployment(), example_service("selector: {app: wbe}")),
             example_stream(example_deployment(), example_service("selector: {app: web}"))},
            {kube_linter_from("dangling-service", kOn, "dangling-service", "{}", kService)});
  table.add_template("forbidden-service-types", objects(kService), make_service_type_check);
  table.add({"exposed-service", "Services are not exposed directly",
             "A node port is open on every node, past the TLS and the access rules of the cluster's gateway.",
             "Use the type `ClusterIP`, behind an Ingress or a Gateway.", Frame::kDocuments,
             example_service("type: NodePort"), example_service("type: ClusterIP")},
            {kube_linter_from("exposed-services", kOff, "forbidden-service-types",
                              "{forbiddenServiceTypes: [NodePort, LoadBalancer]}"),
             datree("SERVICE_INCORRECT_TYPE_VALUE_NODEPORT", kOff, objects(kService), opens_node_port)});
  const auto monitored = [](std::string_view app) {
    return example_stream("apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n  labels: {app: web}",
                          example_object("monitoring.coreos.com/v1", "ServiceMonitor", "web",
                                         fmt::format("spec:\n  selector:\n    matchLabels: {{app: {}}}", app)));
  };
  table.add(
      {"monitor-selector", "A ServiceMonitor selects a Service",
       "Otherwise nothing is scraped, and alerts on those metrics never fire.",
       "Give the selector the labels of the Service itself.", Frame::kDocuments, monitored("wbe"), monitored("web")},
      {kube_linter("dangling-servicemonitor", kOff, objects(kServiceMonitor), monitors_nothing)});
  const auto slice = [](std::string_view address) {
    return example_object("discovery.k8s.io/v1", "EndpointSlice", "db",
                          fmt::format("addressType: IPv4\nendpoints:\n  - addresses: [{}]", address));
  };
  table.add({"local-endpoint", "Endpoints are not loopback or link-local addresses",
             "Such an endpoint leads a Service's traffic to the node itself or to its cloud's metadata service.",
             "Use the backend's routable address.", Frame::kDocuments, slice("127.0.0.1"), slice("10.0.3.7")},
            {datree("ENDPOINTSLICE_CVE2021_25373_INCORRECT_ADDRESSES_VALUE", kOff, objects(kEndpointSlice),
                    has_local_endpoint)});
  add_port_rules(table);
  add_ingress_rules(table);
}

}  // namespace crosscheck::policy
