#include "flux/tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/digest.h"
#include "base/parallel.h"
#include "base/text.h"
#include "doc/json.h"
#include "doc/object.h"
#include "flux/helm/release.h"
#include "flux/paths.h"
#include "flux/post_build.h"

namespace crosscheck::flux {
namespace {

/// Each pass may find a source or a variable that the last one lacked.
constexpr int kMaxPasses = 8;
/// A path that applies itself twice under new names doubles with each level.
constexpr std::size_t kMaxRepeatsOfAPath = 3;

void leave_unbuilt(Unit& unit, std::string message, Origin origin, std::string fix) {
  unit.status = Build::Status::kUnchecked;
  unit.findings.push_back({.rules = {kUncheckedPathRule},
                           .severity = report::Severity::kWarning,
                           .message = std::move(message),
                           .origin = origin,
                           .fix = std::move(fix)});
}

Unit unit_for(doc::Value object, const Unit& parent, std::size_t parent_index) {
  if (doc::namespace_of(object).empty() && !parent.default_namespace.empty())
    object.edit("metadata").set("namespace", parent.default_namespace);
  Unit unit{.object = std::move(object),
            .parent = parent_index,
            .home = parent.destination,
            .destination = parent.destination};
  for (const char* reference : {"secretRef", "configMapRef"}) {
    const std::string& name = unit.spec()["kubeConfig"][reference]["name"].str();
    if (!name.empty()) unit.destination = fmt::format("the kubeConfig {}/{}", unit.namespace_name(), name);
  }
  return unit;
}

class TreeGrower {
 public:
  TreeGrower(const Repository& repository, const LocalSources& sources, const Entry& entry)
      : repository_(repository), sources_(sources), entry_(entry), index_(repository, entry.folder) {}

  // Charts are slow, so they wait until the Kustomizations have found all that they refer to.
  Cluster grow() && {
    for (const bool with_releases : {false, true}) {
      has_built_ = true;
      for (int pass = 0; has_built_ && pass < kMaxPasses; ++pass) grow_once(with_releases);
    }
    for (Unit& unit : std::span(cluster_.units).subspan(1)) inherit_unknown_variables(unit);
    // What applies itself is no longer the entry point's.
    std::erase_if(cluster_.units[0].objects, [&](const doc::Value& object) {
      return rebuilt_roots_.contains(unit_for(object, Unit(), 0).label());
    });
    return std::move(cluster_);
  }

 private:
  /// The last work on one unit, which stands while its inputs are the same.
  struct Memo {
    doc::Value build_inputs;
    Build build;
    doc::Value inputs;
    Unit unit;
  };

  struct Task {
    Memo* memo = nullptr;
    FoundSource source;
    VariableSupply variables;
    std::optional<ReleaseInputs> release;
  };

  // They come in through its spec, its variables or its values.
  void inherit_unknown_variables(Unit& unit) const {
    const std::string inputs = doc::to_json(memos_.at(unit.label()).inputs);
    for (const std::string& name : has_substring(inputs, "${") ? cluster_.unknown_variables : std::set<std::string>()) {
      if (holds_unknown(inputs, {name})) unit.unknown_variables.insert(name);
    }
  }

  void grow_once(bool with_releases) {
    has_built_ = false;
    cluster_ = {
        entry_.name, entry_.is_declared, entry_.is_made_up, {Unit{.is_local = true, .objects = entry_.objects}}};
    apply_post_build(*repository_.sources, {}, cluster_.units[0]);
    cluster_.units[0].findings = entry_.gaps;
    if (!entry_.gaps.empty()) cluster_.units[0].status = Build::Status::kUnchecked;
    // What the last pass found stays in sight until this one is over.
    ClusterIndex next_index(repository_, entry_.folder);
    std::map<std::string, std::size_t> seen;
    for (std::size_t level = 0, depth = 0; level < cluster_.units.size(); ++depth) {
      const std::size_t end = cluster_.units.size();
      if (depth > 0) build_level(level, depth);
      for (; level < end; ++level) {
        index_.add(cluster_.units[level]);
        next_index.add(cluster_.units[level]);
        const std::set<std::string>& unknown = cluster_.units[level].unknown_variables;
        cluster_.unknown_variables.insert(unknown.begin(), unknown.end());
        add_children(level, with_releases, seen);
      }
    }
    index_ = std::move(next_index);
  }

  void add_children(std::size_t parent, bool with_releases, std::map<std::string, std::size_t>& seen) {
    for (const doc::Value& object : std::vector(cluster_.units[parent].objects)) {
      if (!is_kustomization(object) && !(with_releases && is_release(object))) continue;
      // One more than the limit is there to say so.
      if (cluster_.units.size() > kMaxUnitsInACluster + 1) return;
      Unit child = unit_for(object, cluster_.units[parent], parent);
      const auto [known, is_new] = seen.try_emplace(child.label(), cluster_.units.size());
      if (is_new) {
        const auto rebuilt = rebuilt_roots_.find(child.label());
        cluster_.units.push_back(parent == 0 && rebuilt != rebuilt_roots_.end() ? unit_for(rebuilt->second, Unit(), 0)
                                                                                : std::move(child));
      } else if (parent != 0 && cluster_.units[known->second].parent == 0) {
        // A root that is in its own path runs as it builds itself, patches included.
        has_built_ |= rebuilt_roots_[child.label()] != object;
        rebuilt_roots_[child.label()] = object;
      }
    }
  }

  void build_level(std::size_t first, std::size_t depth) {
    std::vector<Task> tasks;
    std::vector<BuildRequest> requests;
    std::vector<Memo*> waiting;
    for (std::size_t i = first; i < cluster_.units.size(); ++i) {
      Unit& unit = cluster_.units[i];
      if (depth > kMaxUnitDepth || i > kMaxUnitsInACluster || repeats_of_path(unit) > kMaxRepeatsOfAPath) {
        leave_unbuilt(
            unit,
            fmt::format("not built: the tree is past the limit of {} levels, {} members or {} repeats of a path",
                        kMaxUnitDepth, kMaxUnitsInACluster, kMaxRepeatsOfAPath),
            unit.object.place(), "see that no path applies itself under new names");
        memos_[unit.label()] = {.unit = unit};
        continue;
      }
      std::optional<Task> task = task_for(unit);
      if (!task) continue;
      const doc::Value build_inputs = doc::Value::list({unit.spec(), task->source.specs});
      if (task->source.tree && !has_unknown_path(unit) && task->memo->build_inputs != build_inputs) {
        task->memo->build_inputs = build_inputs;
        requests.push_back({*task->source.tree, unit.spec()});
        waiting.push_back(task->memo);
      }
      tasks.push_back(*std::move(task));
    }
    std::vector<Build> builds = build_paths(requests);
    for (std::size_t i = 0; i < builds.size(); ++i) waiting[i]->build = std::move(builds[i]);
    parallel_for(tasks.size(), [&](std::size_t i) { finish(tasks[i]); });
    has_built_ |= !tasks.empty();
    for (std::size_t i = first; i < cluster_.units.size(); ++i) {
      const std::size_t parent = cluster_.units[i].parent;
      cluster_.units[i] = memos_.at(cluster_.units[i].label()).unit;
      cluster_.units[i].parent = parent;
    }
  }

  std::size_t repeats_of_path(const Unit& unit) const {
    std::size_t repeats = 0;
    for (std::size_t i = unit.parent; i != 0 && is_kustomization(unit.object); i = cluster_.units[i].parent) {
      const doc::Value& above = cluster_.units[i].spec();
      repeats += above["path"] == unit.spec()["path"] && above["sourceRef"] == unit.spec()["sourceRef"] ? 1 : 0;
    }
    return repeats;
  }

  static bool has_unknown_path(const Unit& unit) {
    const doc::Value& spec = unit.spec();
    return has_substring(spec["path"].str() + join(spec["components"].strings(), " "), "${");
  }

  // Nothing if the last work on it stands.
  std::optional<Task> task_for(const Unit& unit) {
    Task task{.memo = &memos_[unit.label()]};
    doc::Value inputs = doc::Value::list({unit.spec()});
    if (is_release(unit.object)) {
      inputs.push_back(task.release.emplace(find_release_inputs(repository_, sources_, index_, unit)).summary());
    } else {
      task.source = sources_.find(index_, unit, unit.spec()["sourceRef"], unit.namespace_name(),
                                  clean_path(unit.spec()["path"].str()));
      task.variables = find_variables(repository_, index_, unit);
      inputs.push_back(task.source.specs);
      inputs.push_back(task.variables.summary());
    }
    const bool may_ask_for_kinds = task.release && asked_kinds_[unit.label()] != index_.api_versions().size();
    if (task.release) asked_kinds_[unit.label()] = index_.api_versions().size();
    if (task.memo->inputs == inputs && task.memo->unit.object == unit.object && !may_ask_for_kinds) return std::nullopt;
    task.memo->inputs = std::move(inputs);
    task.memo->unit = unit;
    return task;
  }

  void finish(const Task& task) const {
    Unit& unit = task.memo->unit;
    if (task.release) {
      render_release(repository_, *task.release, index_.api_versions(), cluster_.unknown_variables, unit);
    } else {
      finish_kustomization(task, unit);
    }
    if (const doc::Value& source = (task.release ? task.release->source : task.source).object;
        unit.is_local && !source.is_null())
      unit.unseen_inputs["the revision that its source follows"] =
          doc::to_json(source["spec"]["ref"], {.sort_keys = true});
    // How often it runs, or whether, changes no object.
    doc::Value inputs = task.memo->inputs;
    for (const char* field : {"interval", "retryInterval", "timeout", "dependsOn", "suspend", "wait"})
      inputs.mutable_items()[0].erase(field);
    unit.digest = hex_digest(Digest::kSha256, unit.digest + doc::to_json(inputs, {.sort_keys = true}));
  }

  void finish_kustomization(const Task& task, Unit& unit) const {
    const doc::Value& spec = unit.spec();
    if (!entry_.is_made_up) unit.findings = task.source.warnings;
    if (task.source.gap) {
      unit.status = Build::Status::kUnchecked;
      unit.findings.push_back(*task.source.gap);
    }
    if (!task.source.tree) return;
    unit.is_local = true;
    if (has_unknown_path(unit)) {
      return leave_unbuilt(unit, "not built: its path holds a variable that has no value here", spec["path"].place(),
                           "give it with --var NAME=VALUE, or under `variables` in crosscheck.yaml");
    }
    const Build& build = task.memo->build;
    unit.objects = build.objects;
    unit.inputs = build.inputs;
    unit.digest = build.digest;
    unit.footprint = build.footprint;
    report::append(unit.findings, build.warnings);
    if (build.status != Build::Status::kBuilt && !task.source.gap) {
      unit.status = build.status;
      unit.findings.push_back(build.problem);
    } else if (build.objects.empty() && spec["prune"].as_bool() && !task.source.gap) {
      unit.findings.push_back({.rules = {kEmptyPathRule},
                               .severity = report::Severity::kWarning,
                               .message = "the path holds no manifests, so Flux prunes all that it applied before",
                               .origin = (spec.has("path") ? spec["path"] : spec).place()});
    }
    apply_post_build(*repository_.sources, task.variables, unit);
  }

  const Repository& repository_;
  const LocalSources& sources_;
  const Entry& entry_;
  ClusterIndex index_;
  Cluster cluster_;
  /// These are by the label of a unit.
  std::map<std::string, Memo> memos_;
  std::map<std::string, doc::Value> rebuilt_roots_;
  /// How many API versions the cluster had when its chart was rendered.
  std::map<std::string, std::size_t> asked_kinds_;
  bool has_built_ = false;
};

}  // namespace

Cluster grow_cluster(const Repository& repository, const LocalSources& sources, const Entry& entry) {
  return TreeGrower(repository, sources, entry).grow();
}

}  // namespace crosscheck::flux
