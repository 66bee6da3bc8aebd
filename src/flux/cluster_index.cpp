#include "flux/cluster_index.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/paths.h"
#include "base/text.h"
#include "doc/object.h"
#include "flux/paths.h"

namespace crosscheck::flux {
namespace {

const report::Rule kMisspeltHolderRule({.id = "deliver/misspelt-from",
                                        .criterion = report::CriterionId::kDelivery,
                                        .meaning = "`substituteFrom` or `valuesFrom` needs an object that the cluster "
                                                   "does not get, with a name like one that it does.",
                                        .fix = "Correct the name, or waive this if something else makes the object."});

// The kinds and names by which the object may be asked for.
std::vector<std::pair<std::string, std::string>> names_answered_by(const doc::Value& object) {
  const std::string_view group = doc::group_of(doc::api_version_of(object));
  const std::string& kind = doc::kind_of(object);
  if (group == "source.toolkit.fluxcd.io" || (group.empty() && (kind == "ConfigMap" || kind == "Secret")))
    return {{kind, doc::name_of(object)}};
  std::vector<std::pair<std::string, std::string>> names;
  if (group != "source.extensions.fluxcd.io") return names;
  for (const doc::Value& artifact : object["spec"]["artifacts"].items())
    names.emplace_back("ExternalArtifact", artifact["name"].str());
  return names;
}

}  // namespace

fs::path cluster_folder_of(const fs::path& path, const fs::path& top) {
  for (fs::path folder = path.parent_path(); folder != top && is_under(folder, top); folder = folder.parent_path()) {
    if (folder.parent_path().filename() == "clusters" && folder.parent_path() != top) return folder;
  }
  return {};
}

void ClusterIndex::add(const Unit& unit) {
  for (const doc::Value& object : unit.objects) {
    const std::string& space = doc::namespace_of(object).empty() ? unit.default_namespace : doc::namespace_of(object);
    for (const auto& [kind, name] : names_answered_by(object)) objects_[{unit.destination, kind, space, name}] = object;
    if (doc::kind_of(object) != "CustomResourceDefinition") continue;
    for (const doc::Value& version : object["spec"]["versions"].items()) {
      const std::string api_version = object["spec"]["group"].str() + '/' + version["name"].str();
      api_versions_.insert({api_version, api_version + '/' + object["spec"]["names"]["kind"].str()});
    }
  }
}

// What lies in another cluster's folder, or in the path of a Kustomization, gets to a cluster that way or not at all.
bool ClusterIndex::may_be_applied_by_hand(const fs::path& file) const {
  const fs::path owner = cluster_folder_of(file, repository_->top);
  if (!owner.empty()) return is_under(folder_, owner);
  return std::none_of(repository_->kustomizations.begin(), repository_->kustomizations.end(),
                      [&](const Written& other) {
                        const std::string path = clean_path(other.value["spec"]["path"].str());
                        return !path.empty() && is_under(file, repository_->top / path);
                      });
}

doc::Value ClusterIndex::find(const Unit& user, const std::string& kind, const std::string& space,
                              const std::string& name) const {
  if (const auto found = objects_.find({user.home, kind, space, name}); found != objects_.end()) return found->second;
  const Written* written = nearest_written(kind, space, name);
  return written == nullptr ? doc::Value() : written->value;
}

bool ClusterIndex::is_only_elsewhere(const Unit& user, const std::string& kind, const std::string& space,
                                     const std::string& name) const {
  const Written* written =
      objects_.contains({user.home, kind, space, name}) ? nullptr : nearest_written(kind, space, name);
  const fs::path owner = written == nullptr ? fs::path() : cluster_folder_of(written->path, repository_->top);
  const fs::path own = cluster_folder_of(folder_ / "-", repository_->top);
  return !owner.empty() && !own.empty() && owner != own;
}

report::Findings ClusterIndex::doubt_name(const Unit& user, const doc::Value& from) const {
  std::vector<std::string> names;
  for (const auto& [space, name] : all_of(user, from["kind"].str())) {
    if (space == user.namespace_name()) names.push_back(name);
  }
  const std::string fix = did_you_mean(from["name"].str(), names);
  if (fix.empty() || from["optional"].as_bool()) return {};
  return {{.rules = {kMisspeltHolderRule},
           .severity = report::Severity::kWarning,
           .message = fmt::format("nothing here gives the cluster the {} `{}`", from["kind"].str(), from["name"].str()),
           .origin = from.place(),
           .fix = fix}};
}

const Written* ClusterIndex::nearest_written(const std::string& kind, const std::string& space,
                                             const std::string& name) const {
  const Written* nearest = nullptr;
  for (const Written& written : repository_->objects) {
    const std::string& own_space = doc::namespace_of(written.value);
    if (!own_space.empty() && own_space != space) continue;
    const auto names = names_answered_by(written.value);
    if (std::count(names.begin(), names.end(), std::pair(kind, name)) == 0) continue;
    // Any definition of a source tells more than a guess does.
    if (kind == "ConfigMap" && !may_be_applied_by_hand(written.path)) continue;
    if (nearest == nullptr || shared_depth(folder_, written.path) > shared_depth(folder_, nearest->path))
      nearest = &written;
  }
  return nearest;
}

std::vector<std::pair<std::string, std::string>> ClusterIndex::all_of(const Unit& user, const std::string& kind) const {
  std::vector<std::pair<std::string, std::string>> names;
  for (auto at = objects_.lower_bound({user.home, kind, "", ""});
       at != objects_.end() && at->first[0] == user.home && at->first[1] == kind; ++at)
    names.emplace_back(at->first[2], at->first[3]);
  return names;
}

}  // namespace crosscheck::flux
