#include <set>
#include <utility>

#include "base/parallel.h"
#include "base/text.h"
#include "doc/object.h"
#include "net/kube/client.h"

namespace crosscheck::net::kube {
namespace {

/// Servers since 1.27 answer this with every kind at once; older ones with the names of the groups.
constexpr const char* kAggregatedDiscovery =
    "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,"
    "application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,application/json";
constexpr unsigned kDiscoveryRequestsAtOnce = 8;

/// What one group serves at one version.
struct Served {
  std::string group_version;
  std::vector<Resource> resources;
  std::string failure;
};

Resource described_resource(const doc::Value& entry, std::string_view group_version) {
  return {.group = std::string(doc::group_of(group_version)),
          .version = std::string(doc::version_of(group_version)),
          .short_names = entry["shortNames"].strings(),
          .categories = entry["categories"].strings()};
}

std::vector<Served> read_aggregated(const doc::Value& answer) {
  std::vector<Served> all;
  for (const doc::Value& group : answer["items"].items()) {
    const std::string& name = doc::name_of(group);
    for (const doc::Value& version : group["versions"].items()) {
      Served& served = all.emplace_back();
      served.group_version = (name.empty() ? "" : name + "/") + version["version"].str();
      if (version["freshness"].str() == "Stale") served.failure = "its server does not answer";
      for (const doc::Value& entry : version["resources"].items()) {
        Resource resource = described_resource(entry, served.group_version);
        resource.kind = entry["responseKind"]["kind"].str();
        resource.plural = entry["resource"].str();
        resource.singular = entry["singularResource"].str();
        resource.namespaced = entry["scope"].str() == "Namespaced";
        if (!resource.kind.empty()) served.resources.push_back(std::move(resource));
      }
    }
  }
  return all;
}

Served ask_group_version(const Client& client, const std::string& group_version) {
  Served served{.group_version = group_version};
  try {
    const doc::Value list = client.get_json((has_substring(group_version, "/") ? "/apis/" : "/api/") + group_version);
    for (const doc::Value& entry : list["resources"].items()) {
      Resource resource = described_resource(entry, group_version);
      resource.kind = entry["kind"].str();
      resource.plural = entry["name"].str();
      resource.singular = entry["singularName"].str();
      resource.namespaced = entry["namespaced"].as_bool();
      if (!has_substring(resource.plural, "/")) served.resources.push_back(std::move(resource));
    }
  } catch (const ApiError& error) {
    served.failure = error.what();
  }
  return served;
}

std::vector<Served> ask_each_group(const Client& client, const doc::Value& answer) {
  std::vector<std::string> group_versions = answer["versions"].strings();
  for (const doc::Value& group : answer["groups"].items()) {
    const std::string& preferred = group["preferredVersion"]["groupVersion"].str();
    if (!preferred.empty()) group_versions.push_back(preferred);
    for (const doc::Value& version : group["versions"].items()) {
      if (version["groupVersion"].str() != preferred) group_versions.push_back(version["groupVersion"].str());
    }
  }
  return parallel_map(
      group_versions, [&](const std::string& name) { return ask_group_version(client, name); },
      kDiscoveryRequestsAtOnce);
}

}  // namespace

Discovery Client::discover() const {
  Discovery discovery;
  std::set<std::string> seen;
  for (const char* root : {"/api", "/apis"}) {
    const doc::Value answer = exchange({.url = root, .headers = {{"Accept", kAggregatedDiscovery}}});
    const bool aggregated = doc::kind_of(answer) == "APIGroupDiscoveryList";
    if (!aggregated && !answer.has("versions") && !answer.has("groups")) {
      throw Error(connection_.server + " does not answer as a Kubernetes API server does");
    }
    for (Served& served : aggregated ? read_aggregated(answer) : ask_each_group(*this, answer)) {
      if (!served.failure.empty()) discovery.failures.push_back({served.group_version, served.failure});
      for (Resource& resource : served.resources) {
        const bool preferred = seen.insert(resource.qualified_name()).second;
        (preferred ? discovery.resources : discovery.other_versions).push_back(std::move(resource));
      }
    }
  }
  return discovery;
}

}  // namespace crosscheck::net::kube
