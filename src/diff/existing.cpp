#include "diff/existing.h"

#include <fmt/core.h>

#include <set>

#include "base/file_system.h"
#include "compose/objects/metadata.h"
#include "doc/load.h"
#include "doc/object.h"

namespace crosscheck::diff {
namespace {

void add_existing(doc::Value xr, const std::string& source, std::vector<ExistingXr>& xrs) {
  if (doc::annotations_of(xr).has(compose::kResourceNameAnnotation)) return;
  xr.erase("status");
  if (doc::Value* metadata = xr.find_mutable("metadata")) {
    for (const char* field : {"managedFields", "resourceVersion", "generation"}) metadata->erase(field);
  }
  xrs.push_back({std::move(xr), source});
}

}  // namespace

std::vector<ExistingXr> read_existing_xrs(const std::vector<std::string>& paths, Sources& sources) {
  std::vector<ExistingXr> xrs;
  for (const fs::path& file : sources.files().named_manifests(paths)) {
    for (doc::Value& xr : doc::load_manifests(sources, file)) add_existing(std::move(xr), display_path(file), xrs);
  }
  return xrs;
}

std::vector<ExistingXr> list_existing_xrs(const net::kube::Client& client,
                                          const std::vector<const schema::Xrd*>& xrds) {
  const net::kube::Discovery discovery = client.discover();
  const std::string source = "cluster " + client.connection().context;
  std::vector<ExistingXr> xrs;
  std::set<const net::kube::Resource*> listed;
  for (const schema::Xrd* xrd : xrds) {
    for (const net::kube::Discovery::Failure& failure : discovery.failures) {
      if (doc::group_of(failure.group_version) == xrd->group())
        throw Error(fmt::format("{} does not answer for {}: {}", source, failure.group_version, failure.reason));
    }
    const net::kube::Resource* resource =
        discovery.find(xrd->group() + '/' + xrd->referenceable_version(), xrd->kind());
    if (resource == nullptr) resource = discovery.find_in_group(xrd->group(), xrd->kind());
    if (resource == nullptr || !listed.insert(resource).second) continue;
    for (doc::Value& xr : client.list(*resource)) add_existing(std::move(xr), source, xrs);
  }
  return xrs;
}

}  // namespace crosscheck::diff
