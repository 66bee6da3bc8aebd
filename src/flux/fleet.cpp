#include "flux/fleet.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "doc/object.h"
#include "flux/origins.h"
#include "flux/paths.h"
#include "flux/stage.h"
#include "flux/tree.h"

namespace crosscheck::flux {
namespace {

const report::Rule kNotDeliveredRule(
    {.id = "deliver/not-delivered",
     .criterion = report::CriterionId::kDelivery,
     .meaning = "No cluster's tree leads to this Kustomization, so its path was not built.",
     .fix = "List its file in a kustomization, or add it to `exclude` in `crosscheck.yaml` if it is switched off."});

using doc::Value;

// The Kustomization that the Flux operator makes, or null.
Value root_of_instance(const Value& object) {
  const Value& sync = (is_release(object) ? object["spec"]["values"]["instance"] : object["spec"])["sync"];
  if (!sync["path"].is_string() || has_substring(sync["path"].str(), "${")) return {};
  const std::string space = doc::namespace_of(object).empty() ? "flux-system" : doc::namespace_of(object);
  const std::string name = sync["name"].str().empty() ? space : sync["name"].str();
  // Whatever carries them to the cluster, the files of a path that is here are these.
  Value root =
      Value::map({{"apiVersion", "kustomize.toolkit.fluxcd.io/v1"},
                  {"kind", "Kustomization"},
                  {"metadata", Value::map({{"name", name}, {"namespace", space}})},
                  {"spec", Value::map({{"path", sync["path"]},
                                       {"prune", true},
                                       {"sourceRef", Value::map({{"kind", "GitRepository"}, {"name", name}})}})}});
  // The operator's own patches may add it, and what it decrypts cannot be told from here.
  root.edit("spec").set("decryption", Value::map({{"provider", "sops"}}));
  const Value place = value_at(sync["path"].place());
  take_origins(root, {&place});
  return root;
}

/// Tries the surest kinds of entry point first. What their trees take in is then no longer a candidate.
class FleetGrower {
 public:
  explicit FleetGrower(const Repository& repository)
      : repository_(repository), top_(repository.top), sources_(repository) {}

  Fleet grow() && {
    for (const Entry& entry : repository_.entries) add(entry);
    add_bootstrapped();
    add_instances();
    add_cluster_folders();
    add_overlays();
    // One with no namespace is probably a part of another's path, which has its turn first.
    for (const bool needs_namespace : {true, false}) add_loose(needs_namespace);
    for (const Written& written : repository_.kustomizations) {
      if (!is_taken(written)) explain_absence(written);
    }
    return std::move(fleet_);
  }

 private:
  std::string name_of_folder(const fs::path& folder) const { return folder.lexically_relative(top_).string(); }

  // Empty for the top of the source, which says nothing of what is meant.
  fs::path folder_of(const Value& kustomization) const {
    const std::string path = clean_path(kustomization["spec"]["path"].str());
    return path.empty() ? fs::path() : top_ / path;
  }

  bool is_in_path_of(const Value& kustomization, const fs::path& file) const {
    const fs::path folder = folder_of(kustomization);
    return !folder.empty() && is_under(file, folder);
  }

  bool is_taken(const Written& written) const {
    const Origin origin = written.value.origin();
    return taken_files_.contains(written.path) || roots_.contains({origin.file, origin.offset});
  }

  bool may_be_root(const Written& written) const {
    if (is_taken(written) || repository_.not_entries.contains(written.path) ||
        has_substring(doc::name_of(written.value), "${") || unit_above(written.path) != nullptr)
      return false;
    return std::none_of(repository_.kustomizations.begin(), repository_.kustomizations.end(),
                        [&](const Written& other) {
                          return is_in_path_of(other.value, written.path) && other.path != written.path &&
                                 !is_in_path_of(written.value, other.path);
                        });
  }

  std::vector<const Written*> candidates() const {
    std::vector<const Written*> found;
    for (const Written& written : repository_.kustomizations) {
      if (may_be_root(written)) found.push_back(&written);
    }
    return found;
  }

  // The innermost whose path holds the file.
  const Unit* unit_above(const fs::path& file) const {
    const Unit* found = nullptr;
    for (const Cluster& cluster : fleet_.clusters) {
      for (const Unit& unit : cluster.units) {
        if (is_in_path_of(unit.object, file) &&
            (found == nullptr || is_in_path_of(found->object, folder_of(unit.object))))
          found = &unit;
      }
    }
    return found;
  }

  // Entry points of one name are one cluster.
  void add(Entry entry) {
    const auto same =
        std::find_if(entries_.begin(), entries_.end(), [&](const Entry& other) { return other.name == entry.name; });
    const std::size_t index = same - entries_.begin();
    for (const Value& object : entry.objects) roots_.emplace(object.origin().file, object.origin().offset);
    if (same == entries_.end()) {
      entries_.push_back(std::move(entry));
      fleet_.clusters.emplace_back();
    } else {
      same->objects.insert(same->objects.end(), entry.objects.begin(), entry.objects.end());
    }
    fleet_.clusters[index] = grow_cluster(repository_, sources_, entries_[index]);
    for (const Unit& unit : fleet_.clusters[index].units) taken_files_.insert(unit.inputs.begin(), unit.inputs.end());
  }

  void add_bootstrapped() {
    for (const Written& written : repository_.kustomizations) {
      if (doc::name_of(written.value) != "flux-system" || !is_in_path_of(written.value, written.path) ||
          is_taken(written))
        continue;
      const fs::path folder = folder_of(written.value);
      add({name_of_folder(folder), folder, {written.value}, true});
    }
  }

  void add_instances() {
    for (const Value& instance : repository_.instances) {
      const Value root = root_of_instance(instance);
      const fs::path folder = folder_of(root);
      const auto is_same = [&](const Entry& entry) { return entry.folder == folder; };
      if (!folder.empty() && repository_.sources->files().is_folder(folder) &&
          std::none_of(entries_.begin(), entries_.end(), is_same))
        add({name_of_folder(folder), folder, {root}, true, true});
    }
  }

  // As a bootstrap that is not in the repository would build it. If that fails, the roots are taken as written.
  void add_folder(const fs::path& folder, const std::vector<const Written*>& roots) {
    Build build = build_path(checkout_, Value::map({{"path", name_of_folder(folder)}}));
    Entry entry{name_of_folder(folder), folder, std::move(build.objects)};
    // It is no error, since something other than Flux may well build this folder.
    if (build.status != Build::Status::kBuilt) {
      entry.gaps = {{.rules = {kUncheckedPathRule},
                     .severity = report::Severity::kWarning,
                     .message = "a cluster seems to start here, but " + build.problem.message,
                     .origin = build.problem.origin ? build.problem.origin : roots[0]->value.place(),
                     .fix = build.problem.fix.empty()
                                ? "correct it if Flux builds this folder, or else accept it as unchecked"
                                : build.problem.fix}};
    }
    if (entry.objects.empty()) {
      for (const Written* root : roots) entry.objects.push_back(root->value);
    } else {
      taken_files_.insert(build.inputs.begin(), build.inputs.end());
    }
    add(std::move(entry));
  }

  void add_cluster_folders() {
    std::map<fs::path, std::vector<const Written*>> folders;
    for (const Written* root : candidates()) folders[cluster_folder_of(root->path, top_)].push_back(root);
    folders.erase(fs::path());
    for (auto& [folder, roots] : folders) {
      std::erase_if(roots, [&](const Written* root) { return !may_be_root(*root); });
      if (!roots.empty()) add_folder(folder, roots);
    }
  }

  std::set<fs::path> files_reached_from(const fs::path& overlay) const {
    Staged staged;
    try {
      Stager stager(checkout_, staged);
      const std::string folder = clean_path(name_of_folder(overlay.parent_path()));
      const Value kustomization = stager.kustomization_of(folder);
      if (doc::kind_of(kustomization) != "Component") stager.add(folder, kustomization);
    } catch (const Error&) {
      // What it reached until then is enough to go by.
    }
    return {staged.inputs.begin(), staged.inputs.end()};
  }

  // The outermost kustomization files that take in a root, and may patch it.
  void add_overlays() {
    const std::vector<const Written*> roots = candidates();
    if (roots.empty()) return;
    std::map<fs::path, std::set<fs::path>> reached;
    for (const fs::path& overlay : repository_.overlays) {
      const auto is_in_its_path = [&](const Written& other) {
        return is_in_path_of(other.value, overlay) && !is_in_path_of(other.value, other.path);
      };
      if (!taken_files_.contains(overlay) &&
          std::none_of(repository_.kustomizations.begin(), repository_.kustomizations.end(), is_in_its_path))
        reached[overlay] = files_reached_from(overlay);
    }
    for (const auto& overlay : reached) {
      const bool is_inner = std::any_of(reached.begin(), reached.end(), [&](const auto& other) {
        return other.first != overlay.first && other.second.contains(overlay.first);
      });
      std::vector<const Written*> own = roots;
      std::erase_if(own, [&](const Written* root) { return !overlay.second.contains(root->path); });
      if (!is_inner && !own.empty() && !taken_files_.contains(overlay.first))
        add_folder(overlay.first.parent_path(), own);
    }
  }

  // They are one cluster, unless two have one name. Then each folder is one.
  void add_loose(bool needs_namespace) {
    std::vector<const Written*> roots = candidates();
    std::erase_if(roots,
                  [&](const Written* root) { return needs_namespace && doc::namespace_of(root->value).empty(); });
    for (const Written* root : roots)
      has_loose_twins_ |= !loose_labels_.insert(Unit{.object = root->value}.label()).second;
    std::map<fs::path, std::vector<Value>> folders;
    for (const Written* root : roots)
      folders[has_loose_twins_ ? root->path.parent_path() : top_].push_back(root->value);
    for (auto& [folder, objects] : folders) add({name_of_folder(folder), folder, std::move(objects)});
  }

  void explain_absence(const Written& written) {
    report::Finding& finding = fleet_.left_out.emplace_back(report::Finding{
        .rules = {kUncheckedPathRule},
        .severity = report::Severity::kWarning,
        .message = "not built: it seems to be part of another Kustomization's path, but no cluster's tree leads to it",
        .origin = written.value.place(),
        .fix = "if it is not in use, add it to `exclude` in crosscheck.yaml",
        .object = report::ObjectRef::of(written.value)});
    const Unit* above = unit_above(written.path);
    if (above == nullptr) return;
    // The one above is then unchecked or failed itself.
    const bool is_hidden = above->status != Build::Status::kBuilt;
    finding.rules = {kNotDeliveredRule};
    finding.message = fmt::format("not built: it lies in the path of {}, which {}", above->label(),
                                  is_hidden ? "is not built" : "does not take it in");
    if (!is_hidden) return;
    finding.severity = report::Severity::kNote;
    finding.fix.clear();
  }

  const Repository& repository_;
  const fs::path& top_;
  LocalSources sources_;
  SourceTree checkout_ = SourceTree::of_checkout(*repository_.sources, top_);
  /// One for each cluster of the fleet.
  std::vector<Entry> entries_;
  Fleet fleet_;
  std::set<fs::path> taken_files_;
  std::set<std::pair<FileId, std::uint32_t>> roots_;
  std::set<std::string> loose_labels_;
  bool has_loose_twins_ = false;
};

}  // namespace

Fleet grow_fleet(const Repository& repository) { return FleetGrower(repository).grow(); }

}  // namespace crosscheck::flux
