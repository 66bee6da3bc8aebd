#include "flux/local_sources.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/git.h"
#include "base/git_url.h"
#include "base/text.h"
#include "doc/object.h"
#include "flux/paths.h"

namespace crosscheck::flux {
namespace {

const report::Rule kMissingSourceRule(
    {.id = "deliver/undefined-source",
     .criterion = report::CriterionId::kDelivery,
     .meaning =
         "The repository does not define this source in that namespace, so Flux waits unless the cluster has it.",
     .fix = "Correct the name or the namespace, or say what it is under `sources` in `crosscheck.yaml`."});

/// The source that `flux bootstrap` and the Flux operator make for the repository itself.
constexpr const char* kBootstrapSource = "flux-system";

// `@alias/path` as those two parts.
std::pair<std::string, std::string> split_alias(const std::string& reference) {
  const std::size_t slash = std::min(reference.find('/'), reference.size());
  return {replace_all(reference.substr(0, slash), "@", ""), reference.substr(std::min(slash + 1, reference.size()))};
}

report::Finding source_gap(const std::string& why, const std::string& kind, const std::string& name, Origin place) {
  return {.rules = {kOtherSourceRule},
          .severity = report::Severity::kWarning,
          .message = "not built: " + why,
          .origin = place,
          .fix = fmt::format(
              "if its files are in this checkout, add `{}/{}: FOLDER` under `sources` in crosscheck.yaml", kind, name)};
}

report::Finding undefined_source(const ClusterIndex& index, const Unit& user, const doc::Value& reference,
                                 const std::string& space) {
  const std::string& kind = reference["kind"].str();
  const std::string& name = reference["name"].str();
  std::vector<std::string> names = {kBootstrapSource};
  std::string fix;
  for (const auto& [other_space, other_name] : index.all_of(user, kind)) {
    if (other_name == name) fix = fmt::format("it is in another namespace: add `namespace: {}`", other_space);
    if (other_space == space) names.push_back(other_name);
  }
  if (fix.empty()) fix = did_you_mean(name, names);
  if (fix.empty() && kind == "GitRepository")
    fix = fmt::format("if it is this repository, add `{}/{}: .` under `sources` in crosscheck.yaml", kind, name);
  return {.rules = {kMissingSourceRule},
          .severity = report::Severity::kWarning,
          .message = fmt::format("nothing here gives the cluster the {} {}/{}", kind, space, name),
          .origin = reference["name"].place(),
          .fix = fix};
}

}  // namespace

LocalSources::LocalSources(const Repository& repository) : repository_(repository) {
  for (const std::string& url : git_remote_urls(repository.top)) remotes_.push_back(repository_identity(url));
  for (std::string& branch : git_branches(repository.top)) own_branches_.push_back(std::move(branch));
}

const SourceTree& LocalSources::checkout(const fs::path& root, const doc::Value& spec) const {
  std::string ignore;
  for (const std::string& folder : spec["sparseCheckout"].strings())
    ignore += fmt::format("{}!/{}\n", ignore.empty() ? "/*\n" : "", clean_path(folder));
  ignore += spec["ignore"].str();
  return checkouts_.get(root.string() + '\n' + ignore,
                        [&] { return SourceTree::of_checkout(*repository_.sources, root, ignore); });
}

std::optional<SourceTree> LocalSources::configured_tree(const std::string& kind, const std::string& name,
                                                        const doc::Value& spec) const {
  const std::string identity = repository_identity(spec["url"].str());
  for (const auto& [key, folder] : repository_.source_folders) {
    if (key != kind + '/' + name && (identity.empty() || repository_identity(key) != identity)) continue;
    return checkout(folder, spec);
  }
  return std::nullopt;
}

std::string LocalSources::why_elsewhere(const doc::Value& source, const doc::Value& bootstrap,
                                        const std::string& path) const {
  if (source.is_null() || doc::name_of(source) == kBootstrapSource) return {};
  const doc::Value& spec = source["spec"];
  const std::string identity = repository_identity(spec["url"].str());
  std::vector<std::string> own = remotes_;
  if (!bootstrap.is_null()) own.push_back(repository_identity(bootstrap["spec"]["url"].str()));
  // With nothing to compare its URL with, a source is ours if the path's first folder is here.
  const bool is_own = own.empty()
                          ? !path.empty() && checkout(repository_.top, {}).is_folder(path.substr(0, path.find('/')))
                          : std::count(own.begin(), own.end(), identity) > 0;
  if (!is_own) return fmt::format("its source is another repository, {}", identity);
  const doc::Value& ref = spec["ref"];
  const std::string branch = replace_all(ref[ref.has("name") ? "name" : "branch"].str(), "refs/heads/", "");
  if (ref.has("tag") || ref.has("semver") || ref.has("commit")) return "its source is pinned to another revision";
  return std::count(own_branches_.begin(), own_branches_.end(), branch) == 0
             ? fmt::format("its source follows `{}`, which is not the branch that is checked out", branch)
             : "";
}

std::string LocalSources::mount_artifact(const ClusterIndex& index, const Unit& user, const std::string& name,
                                         const std::string& space, FoundSource& found) const {
  const doc::Value& spec = found.object["spec"];
  const doc::List& sources = spec["sources"].items();
  for (const doc::Value& artifact : spec["artifacts"].items()) {
    if (artifact["name"] != name) continue;
    for (const doc::Value& copy : artifact["copy"].items()) {
      const std::pair<std::string, std::string> from = split_alias(copy["from"].str());
      const bool takes_contents = from.second.ends_with("**");
      const std::string path = clean_path(from.second.substr(0, from.second.size() - (takes_contents ? 2 : 0)));
      const auto source = std::find_if(sources.begin(), sources.end(),
                                       [&](const doc::Value& item) { return item["alias"] == from.first; });
      const FoundSource origin = source == sources.end() || (*source)["kind"] == "ExternalArtifact"
                                     ? FoundSource()
                                     : find(index, user, *source, space, path);
      if (!origin.tree || origin.gap || (found.tree && found.tree->root() != origin.tree->root()))
        return "its artifact takes files from another source";
      if (path.find_first_of("*?[{") != std::string::npos || copy.has("exclude") || copy["strategy"] == "Merge" ||
          copy["strategy"] == "Extract")
        return "its artifact is made with patterns, exclusions or merging, which we do not follow";
      if (!found.tree) found.tree = origin.tree->emptied();
      found.specs.push_back(origin.specs);
      const std::string to = split_alias(copy["to"].str()).second;
      const bool keeps_name = !takes_contents && (to.empty() || to.ends_with('/') || origin.tree->is_folder(path));
      found.tree->mount(join_path(clean_path(to), keeps_name ? fs::path(path).filename().string() : ""), path);
    }
  }
  return found.tree ? "" : "no ArtifactGenerator here makes its source";
}

FoundSource LocalSources::of_object(const doc::Value& source, Origin place) const {
  const std::string& kind = doc::kind_of(source);
  FoundSource found{.object = source, .tree = configured_tree(kind, doc::name_of(source), source["spec"])};
  found.specs.push_back(source["spec"]);
  if (!found.tree)
    found.gap = source_gap(fmt::format("its source is the {} `{}`", kind, doc::name_of(source)), kind,
                           doc::name_of(source), place);
  return found;
}

FoundSource LocalSources::find(const ClusterIndex& index, const Unit& user, const doc::Value& reference,
                               const std::string& own_space, const std::string& path) const {
  const std::string& kind = reference["kind"].str();
  const std::string& name = reference["name"].str();
  const std::string& space = reference["namespace"].str().empty() ? own_space : reference["namespace"].str();
  FoundSource found{.object = index.find(user, kind, space, name)};
  const doc::Value& spec = found.object["spec"];
  found.specs.push_back(spec);
  found.tree = configured_tree(kind, name, spec);
  if (found.tree) return found;
  if ((found.object.is_null() || index.is_only_elsewhere(user, kind, space, name)) && name != kBootstrapSource)
    found.warnings = {undefined_source(index, user, reference, space)};

  std::string why = fmt::format("its source is the {} `{}`", kind, name);
  if (kind == "ExternalArtifact") why = mount_artifact(index, user, name, space, found);
  if (kind == "GitRepository") {
    why = why_elsewhere(found.object, index.find(user, kind, kBootstrapSource, kBootstrapSource), path);
    found.tree = checkout(repository_.top, spec);
  }
  if (!why.empty()) found.tree.reset();
  if (why.empty() && !spec["include"].empty()) why = "the files that its source includes from other repositories";
  if (!why.empty()) found.gap = source_gap(why, kind, name, reference.place());
  return found;
}

}  // namespace crosscheck::flux
