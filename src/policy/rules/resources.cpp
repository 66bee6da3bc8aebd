#include <limits>

#include "policy/rules/table.h"

namespace crosscheck::policy {
namespace {

constexpr double kBytesInMebibyte = 1024.0 * 1024.0;

enum class Resource : std::uint8_t { kCpu, kMemory };

Node amount_of(const Node& container, std::string_view bound, Resource resource) {
  return container["resources"][bound == "request" ? "requests" : "limits"]
                  [resource == Resource::kCpu ? "cpu" : "memory"];
}

std::string_view resource_word(Resource resource) { return resource == Resource::kCpu ? "CPU" : "memory"; }

/// `bound` is `request` or `limit`.
Check lacks_amount(Resource resource, std::string_view bound) {
  return [=](Context& c, const Node& container) {
    const Node amount = amount_of(container, bound, resource);
    if (amount.is_string() || amount.is_number()) return;
    // Datree excuses a `resources` that is not a map, but not a `requests` or `limits`.
    if (c.is_excused(container.at("resources.limits"))) return;
    // Decoded into Kubernetes' types, a null is the quantity 0.
    if (c.quirks && c.tool == Tool::kPolaris && amount.exists()) return;
    c.fail(amount, "has no {} {}", resource_word(resource), bound);
  };
}

Check make_range_check(Parameters& parameters, Resource resource) {
  const bool cpu = resource == Resource::kCpu;
  const std::string wanted = parameters.text("requirementsType");
  if (wanted != "request" && wanted != "limit" && wanted != "any") {
    parameters.reject("requirementsType", "must be request, limit or any");
  }
  const double unit = cpu ? 1 : kBytesInMebibyte;
  const auto bound_of = [&](std::string_view name, double fallback) {
    const std::optional<std::int64_t> given = parameters.integer(name);
    return given ? static_cast<double>(*given) * unit : fallback;
  };
  const double lowest = bound_of(cpu ? "lowerBoundMillis" : "lowerBoundMB", 0);
  const double highest = bound_of(cpu ? "upperBoundMillis" : "upperBoundMB", std::numeric_limits<double>::infinity());
  return [=](Context& c, const Node& container) {
    for (const std::string_view bound : {"request", "limit"}) {
      if (wanted != "any" && wanted != bound) continue;
      const Node amount = amount_of(container, bound, resource);
      const std::optional<Quantity> quantity = amount.is_set() ? amount.quantity() : Quantity();
      if (!quantity) continue;  // Reported as an invalid field.
      const auto value = static_cast<double>(cpu ? quantity->milli_value() : quantity->value());
      if (value < lowest || value > highest) continue;
      if (amount.is_set()) {
        c.fail(amount, "has a {} {} of {}", resource_word(resource), bound, amount.shown());
      } else {
        c.fail(amount, "has no {} {}", resource_word(resource), bound);
      }
    }
  };
}

void limits_cpu(Context& c, const Node& container) {
  const Node limits = container.at("resources.limits");
  if (c.has_forbidden(limits, "cpu")) c.fail(limits["cpu"], "has a CPU limit");
}

void may_burst_memory(Context& c, const Node& container) {
  const Node request = amount_of(container, "request", Resource::kMemory);
  const Node limit = amount_of(container, "limit", Resource::kMemory);
  if (c.quirks) {
    // Upstream compares texts, and gives up if any of the four amounts is not one.
    for (const Node& amount : {request, limit, amount_of(container, "request", Resource::kCpu),
                               amount_of(container, "limit", Resource::kCpu)}) {
      if (amount.is_set() && !amount.is_string()) return;
    }
  }
  if (c.quirks ? request.text() != limit.text() : request.quantity() != limit.quantity()) {
    c.fail(limit, "has a memory request ({}) that differs from its limit ({})", request.shown(), limit.shown());
  }
}

}  // namespace

void add_resource_rules(RuleTable& table) {
  table.start_topic("Resources");
  table.add_template("cpu-requirements", kAllContainers,
                     [](Parameters& parameters) { return make_range_check(parameters, Resource::kCpu); });
  table.add_template("memory-requirements", kAllContainers,
                     [](Parameters& parameters) { return make_range_check(parameters, Resource::kMemory); });
  const Check cpu_request = lacks_amount(Resource::kCpu, "request");
  const Check cpu_limit = lacks_amount(Resource::kCpu, "limit");
  const Check memory_request = lacks_amount(Resource::kMemory, "request");
  const Check memory_limit = lacks_amount(Resource::kMemory, "limit");
  table.add(
      {"cpu-request", "Containers request CPU",
       "The scheduler places pods by their requests, and a container without one is starved first on a busy node.",
       "Set `resources.requests.cpu`.", Frame::kContainer, "resources: {}", "resources:\n  requests: {cpu: 100m}"},
      {polaris("cpuRequestsMissing", kWarning, kContainers, cpu_request),
       kube_linter_from("unset-cpu-requirements", kOn, "cpu-requirements",
                        "{requirementsType: request, lowerBoundMillis: 0, upperBoundMillis: 0}"),
       datree("CONTAINERS_MISSING_CPU_REQUEST_KEY", kOff, kContainers, cpu_request)});
  table.add({"cpu-limit", "Containers have a CPU limit", "Without one, a container can take all of a node's spare CPU.",
             "Set `resources.limits.cpu`.", Frame::kContainer, "resources: {}", "resources:\n  limits: {cpu: 500m}"},
            {polaris("cpuLimitsMissing", kWarning, kContainers, cpu_limit),
             datree("CONTAINERS_MISSING_CPU_LIMIT_KEY", kOff, kContainers, cpu_limit)});
  table.add({"memory-request", "Containers request memory",
             "Without a request, the pod may be put on a node that has no room for it, and is the first to be evicted.",
             "Set `resources.requests.memory`.", Frame::kContainer, "resources: {}",
             "resources:\n  requests: {memory: 128Mi}"},
            {polaris("memoryRequestsMissing", kWarning, kContainers, memory_request),
             datree("CONTAINERS_MISSING_MEMORY_REQUEST_KEY", kOn, kContainers, memory_request)});
  table.add(
      {"memory-limit", "Containers have a memory limit",
       "Without one, a leak in one container gets other pods on the node killed.", "Set `resources.limits.memory`.",
       Frame::kContainer, "resources: {}", "resources:\n  limits: {memory: 256Mi}"},
      {polaris("memoryLimitsMissing", kWarning, kContainers, memory_limit),
       kube_linter_from("unset-memory-requirements", kOn, "memory-requirements",
                        "{requirementsType: limit, lowerBoundMB: 0, upperBoundMB: 0}"),
       datree("CONTAINERS_MISSING_MEMORY_LIMIT_KEY", kOn, kContainers, memory_limit)});
  table.add({"cpu-throttling", "Containers have no CPU limit",
             "A limit slows the container down even when the node is idle. This is the opposite of the rules that "
             "ask for a limit: turn on only one side.",
             "Remove `resources.limits.cpu`, and keep the request.", Frame::kContainer,
             "resources:\n  limits: {cpu: 500m}", "resources:\n  requests: {cpu: 500m}"},
            {datree("EKS_INVALID_CPU_LIMIT", kOff, kContainers.anywhere(), limits_cpu)});
  table.add({"memory-burst", "The memory request equals the limit",
             "Memory cannot be taken back, so containers that grow past their requests get pods killed.",
             "Give `requests.memory` and `limits.memory` the same value.", Frame::kContainer,
             "resources:\n  requests: {memory: 128Mi}\n  limits: {memory: 1Gi}",
             "resources:\n  requests: {memory: 1Gi}\n  limits: {memory: 1Gi}"},
            {datree("EKS_INVALID_MEMORY_REQUEST_LIMIT", kOff, kContainers.anywhere().if_listed(), may_burst_memory)});
}

}  // namespace crosscheck::policy
