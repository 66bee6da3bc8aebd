#include "diff/clusters.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "diff/departures.h"
#include "diff/fields.h"
#include "diff/hazards.h"
#include "diff/inventory.h"
#include "doc/json.h"
#include "doc/object.h"
#include "flux/helm/release.h"
#include "flux/paths.h"
#include "secrets/secret_text.h"

namespace crosscheck::diff {
namespace {

const report::Rule kBrokenBuildRule(
    {.id = "diff/broken-build",
     .meaning = "A Kustomization or a HelmRelease builds at the base revision and fails in the working tree.",
     .fix = "Correct the fault; `crosscheck validate` shows it in full."});
const report::Rule kSuspendedRule({.id = "diff/suspended",
                                   .meaning = "A suspended Kustomization or HelmRelease will delete an object once it "
                                              "is resumed, and no diff will show that.",
                                   .fix = "Review the deletion now."});

using checks::ObjectId;

// What changes nothing in the cluster is left out.
doc::Value as_stored(doc::Value object, const ObjectId& id) {
  object.erase("status");
  if (id.namespace_name.empty()) object.edit("metadata").erase("namespace");
  if (!id.namespace_name.empty() && doc::namespace_of(object).empty())
    object.edit("metadata").set("namespace", id.namespace_name);
  return object;
}

// A chart may copy a Secret's value into any field, where it can look harmless.
void hide_secrets_of(const flux::Unit& unit, doc::Value& value) {
  if (const std::string text = value.empty() ? doc::to_text(value) : ""; unit.without_secrets(text) != text)
    value = secrets::kRedacted;
  for (std::size_t i = 0; i < value.size(); ++i)
    hide_secrets_of(unit, value.is_map() ? value.mutable_value_at(i) : value.mutable_items()[i]);
}

class ClusterComparer {
 public:
  ClusterComparer(const Inventory& before, const Inventory& after, const fs::path& path, ClusterComparison& result)
      : before_(before), after_(after), path_(path), result_(result), departures_(find_departures(before, after)) {
    change_.name = (after.cluster() != nullptr ? after : before).cluster()->name;
    for (const Inventory* side : {&before, &after}) {
      for (const auto& [label, unit] : side->units()) {
        if (!unit->secrets.is_null()) with_secrets_.push_back(unit);
      }
    }
  }

  void compare() && {
    for (const auto& [id, departure] : departures_) {
      if (is_in_scope(before_, departure.applied)) add_departure(id, departure);
    }
    for (const auto& [id, was] : before_.objects()) {
      const Applied* is = after_.find(id);
      if (!is_pruned(id) && (is_in_scope(before_, was) || (is != nullptr && is_in_scope(after_, *is))))
        add_survivor(id, was, is);
    }
    for (const auto& [id, is] : after_.objects()) {
      if ((before_.find(id) != nullptr && !is_pruned(id)) || !is_in_scope(after_, is)) continue;
      add_xr(nullptr, &is);
      const flux::Unit* was = before_.unit_like(*is.unit);
      if (is_applied(*is.unit) && (was == nullptr || is_known(*was))) add_change(Fate::kAdded, id, is);
    }
    for (const auto& [label, unit] : after_.units()) {
      if (unit->is_entry() || after_.deliveries().is_defined_under(*after_.cluster(), *unit, path_))
        check_unit(before_.unit_like(*unit), *unit);
    }
    std::stable_sort(change_.objects.begin(), change_.objects.end(), [](const ObjectChange& a, const ObjectChange& b) {
      return std::tie(a.fate, a.unit) < std::tie(b.fate, b.unit);
    });
    result_.clusters.push_back(std::move(change_));
  }

 private:
  static bool is_applied(const flux::Unit& unit) { return is_known(unit) && !unit.spec()["suspend"].as_bool(); }

  bool is_in_scope(const Inventory& side, const Applied& applied) const {
    return is_under(side.deliveries().file_of(*applied.object), path_) ||
           side.deliveries().is_defined_under(*side.cluster(), *applied.unit, path_);
  }

  bool is_pruned(const ObjectId& id) const {
    const auto found = departures_.find(id);
    return found != departures_.end() && found->second.fate == Fate::kPruned;
  }

  report::ObjectRef shown_name(const doc::Value& object) const {
    report::ObjectRef shown = report::ObjectRef::of(object);
    for (const flux::Unit* unit : with_secrets_) shown.name = unit->without_secrets(shown.name);
    return shown;
  }

  ObjectChange& add_change(Fate fate, const ObjectId& id, const Applied& applied) {
    return change_.objects.emplace_back(
        ObjectChange{fate, shown_name(as_stored(*applied.object, id)), applied.unit->label()});
  }

  void add_finding(report::Finding finding, const doc::Value& object) {
    if (!object.is_null()) finding.object = shown_name(object);
    finding.message = fmt::format("in {}, {}", cluster_title(change_.name), finding.message);
    result_.findings.push_back(std::move(finding));
  }

  void add_xr(const Applied* was, const Applied* is) {
    const Applied& either = is != nullptr ? *is : *was;
    if (!before_.deliveries().is_xr(*either.object) && !after_.deliveries().is_xr(*either.object)) return;
    DeliveredXr xr;
    const auto stored_in = [](const Inventory& side, const Applied& applied) {
      return as_stored(*applied.object, side.id_of(*applied.unit, *applied.object));
    };
    const doc::Value old = was != nullptr ? stored_in(before_, *was) : doc::Value();
    if (was != nullptr) xr.before = before_.deliveries().as_built(*before_.cluster(), old);
    if (is != nullptr && after_.cluster() == nullptr) {
      xr.after = checks::BuiltXr{{old, after_.deliveries().file_of(old)}};
    } else if (is != nullptr) {
      // One that stays as it was still gets the new Composition.
      xr.after = after_.deliveries().as_built(*after_.cluster(), is == was ? old : stored_in(after_, *is));
    }
    const auto is_same = [](const auto& a, const auto& b) { return a && b ? a->renders_like(*b) : !a && !b; };
    if (std::none_of(result_.xrs.begin(), result_.xrs.end(), [&](const DeliveredXr& other) {
          return is_same(other.before, xr.before) && is_same(other.after, xr.after);
        }))
      result_.xrs.push_back(std::move(xr));
  }

  void add_departure(const ObjectId& id, const Departure& departure) {
    const doc::Value object = as_stored(*departure.applied.object, id);
    add_change(departure.fate, id, departure.applied).cause = departure.cause;
    const flux::Unit* unit = before_.unit_of(departure.applied);
    if (departure.fate == Fate::kPruned) {
      add_xr(&departure.applied, nullptr);
      if (leaves_xrs_behind(object))
        add_finding(not_compared("it is pruned, and the cluster's XRs of its kind are left with no Composition",
                                 object.place()),
                    object);
      // What a release holds is named object by object, where that is known.
      if (unit == nullptr || !is_known(*unit)) {
        for (report::Finding& hazard : removal_hazards(fmt::format("it is pruned ({})", departure.cause), object))
          add_finding(std::move(hazard), object);
      }
      if (unit != nullptr && !is_known(*unit) && flux::is_kustomization(object))
        add_finding(not_compared("it is pruned, and what it applied is not known", object.place()), object);
    } else if (departure.fate == Fate::kMoved) {
      add_move(departure, object, unit != nullptr);
    } else if (departure.fate == Fate::kHeld) {
      add_finding(
          diff_finding(kSuspendedRule, report::Severity::kWarning,
                       fmt::format("{}, and may delete this when it is resumed", departure.cause), object.place()),
          object);
    } else if (unit != nullptr) {
      check_orphaned_unit(*unit);
    }
  }

  bool leaves_xrs_behind(const doc::Value& pruned) const {
    if (!doc::is_kind(pruned, "apiextensions.crossplane.io", "Composition")) return false;
    const doc::Value& type = pruned["spec"]["compositeTypeRef"];
    bool has_xr = false;
    for (const auto& [id, applied] : after_.objects()) {
      if (id.kind == "Composition" && (*applied.object)["spec"]["compositeTypeRef"]["kind"] == type["kind"])
        return false;
      has_xr |= id.kind == doc::kind_of(type) && id.group == doc::group_of(doc::api_version_of(type));
    }
    return has_xr;
  }

  void add_move(const Departure& departure, const doc::Value& object, bool is_unit) {
    const bool loses_data = is_unit || before_.deliveries().is_xr(object) || !removal_hazards("", object).empty();
    if (!departure.is_at_risk) return;
    add_finding(
        diff_finding(kMovedRule, loses_data ? report::Severity::kError : report::Severity::kWarning,
                     fmt::format("{}, and {} may delete it first", departure.cause, departure.applied.unit->label()),
                     object.place(),
                     flux::is_release(departure.applied.unit->object)
                         ? "first release a change that annotates it `helm.sh/resource-policy: keep`"
                         : "first release a change that annotates it `kustomize.toolkit.fluxcd.io/prune: disabled`"),
        object);
  }

  // It goes on applying its path, from the new files.
  void check_orphaned_unit(const flux::Unit& unit) {
    const FileSystem& old_files = before_.deliveries().analysis().files();
    const FileSystem& new_files = after_.deliveries().analysis().files();
    const auto is_changed = [&](const fs::path& file) {
      return !new_files.is_file(file) || new_files.read(file) != old_files.read(file);
    };
    const fs::path& root = after_.deliveries().analysis().workspace().root;
    const fs::path folder = new_files.git_top(root).value_or(root) / flux::clean_path(unit.spec()["path"].str());
    if (new_files.is_folder(folder) && std::any_of(unit.inputs.begin(), unit.inputs.end(), is_changed))
      add_finding(
          not_compared("it stays in the cluster, and applies and prunes by files that change", unit.object.place()),
          unit.object);
  }

  void add_survivor(const ObjectId& id, const Applied& was, const Applied* is) {
    add_xr(&was, is == nullptr || is->unit->spec()["suspend"].as_bool() ? &was : is);
    if (is == nullptr || !is_applied(*is->unit) || !is_known(*was.unit)) return;
    // A chart may print something else each time.
    if (flux::is_release(is->unit->object) && was.unit->digest == is->unit->digest) return;
    const doc::Value before = as_stored(*was.object, id);
    const doc::Value after = as_stored(*is->object, id);
    if (before == after) return;
    const secrets::Mask mask({&after, &before});
    std::vector<FieldChange> fields = changed_fields(before, after, mask);
    for (FieldChange& field : fields) {
      field.path = is->unit->without_secrets(was.unit->without_secrets(field.path));
      if (field.before) hide_secrets_of(*was.unit, *field.before);
      if (field.after) hide_secrets_of(*is->unit, *field.after);
    }
    add_change(Fate::kChanged, id, *is).fields = std::move(fields);
    const bool is_replaced =
        is->unit->spec()["force"].as_bool() || doc::annotations_of(after).has("helm.sh/hook") ||
        equal_ignoring_case(doc::annotations_of(after)["kustomize.toolkit.fluxcd.io/force"].str(), "enabled");
    if (after_.deliveries().is_xr(after) || (is_replaced && removal_hazards("", before).empty())) return;
    const schema::Catalog& catalog = after_.deliveries().schemas_of(*after_.cluster()).catalog_for(after);
    for (report::Finding& hazard : update_hazards(before, after, catalog, {}, mask)) {
      hazard.message = is->unit->without_secrets(was.unit->without_secrets(hazard.message));
      add_finding(std::move(hazard), after);
    }
  }

  void check_unseen_inputs(const flux::Unit& was, const flux::Unit& is) {
    for (const auto& [what, now] : is.unseen_inputs) {
      if (const auto old = was.unseen_inputs.find(what); old != was.unseen_inputs.end() && old->second != now)
        add_finding(not_compared(fmt::format("{} changes, and what follows is not known", what), is.object.place()),
                    is.object);
    }
  }

  void check_unit(const flux::Unit* was, const flux::Unit& is) {
    if (was != nullptr && was->spec()["suspend"].as_bool() && !is.spec()["suspend"].as_bool())
      add_finding(
          not_compared("it is resumed, and catches up with changes from before the base revision", is.object.place()),
          is.object);
    if (was != nullptr && is_known(is) && is_known(*was)) check_unseen_inputs(*was, is);
    if (is_known(is) && (was == nullptr || is_known(*was))) return;
    // What cannot be built here is untouched by the change if all that goes into it is the same.
    const bool is_seen_whole = !is.is_local || is.status != flux::Build::Status::kUnchecked;
    if (was != nullptr && was->digest == is.digest && is_seen_whole) return;
    const flux::Unit& unknown = is_known(is) ? *was : is;
    const auto problem = std::find_if(
        unknown.findings.begin(), unknown.findings.end(),
        [](const report::Finding& finding) { return report::is_failure(finding) || flux::is_unchecked(finding); });
    if (problem == unknown.findings.end()) return;
    report::Finding finding = not_compared(fmt::format("what it applies {} is not known: {}",
                                                       &unknown == &is ? "in the working tree" : "at the base revision",
                                                       secrets::scrub_parse_error(problem->message)),
                                           problem->origin);
    finding.fix = problem->fix;
    add_finding(std::move(finding), is.object);
    if (&unknown == &is && report::has_failure(is.findings) && (was == nullptr || !report::has_failure(was->findings)))
      add_finding(diff_finding(kBrokenBuildRule, report::Severity::kError,
                               "the change makes it fail, so it applies and prunes nothing", problem->origin),
                  is.object);
  }

  const Inventory& before_;
  const Inventory& after_;
  const fs::path& path_;
  ClusterComparison& result_;
  std::map<ObjectId, Departure> departures_;
  std::vector<const flux::Unit*> with_secrets_;
  ClusterChange change_;
};

// The files of the Kustomizations that another one applies. Where the other side has lost that parent, they are not
// a cluster of their own.
std::set<fs::path> files_of_children(const checks::Deliveries& side) {
  std::set<fs::path> children;
  std::set<fs::path> roots;
  for (const flux::Cluster& cluster : side.fleet().clusters) {
    for (const flux::Unit& unit : cluster.units) {
      if (flux::is_kustomization(unit.object)) (unit.parent == 0 ? roots : children).insert(side.file_of(unit.object));
    }
  }
  std::erase_if(children, [&](const fs::path& file) { return roots.contains(file); });
  return children;
}

bool starts_in(const checks::Deliveries& side, const std::set<fs::path>& files) {
  return std::any_of(side.fleet().clusters.begin(), side.fleet().clusters.end(), [&](const flux::Cluster& cluster) {
    const std::vector<doc::Value>& roots = cluster.units[0].objects;
    return std::any_of(roots.begin(), roots.end(),
                       [&](const doc::Value& root) { return files.contains(side.file_of(root)); });
  });
}

// By name. If just one is left on each side, it has moved.
std::vector<std::pair<const flux::Cluster*, const flux::Cluster*>> pair_clusters(const flux::Fleet& before,
                                                                                 const flux::Fleet& after) {
  std::map<std::string, std::pair<const flux::Cluster*, const flux::Cluster*>> by_name;
  for (const flux::Cluster& cluster : before.clusters) by_name[cluster.name].first = &cluster;
  for (const flux::Cluster& cluster : after.clusters) by_name[cluster.name].second = &cluster;
  std::vector<std::pair<const flux::Cluster*, const flux::Cluster*>> pairs;
  std::vector<const flux::Cluster*> gone;
  std::vector<const flux::Cluster*> added;
  for (const auto& [name, pair] : by_name) {
    if (pair.first == nullptr) added.push_back(pair.second);
    if (pair.second == nullptr) gone.push_back(pair.first);
    if (pair.first != nullptr && pair.second != nullptr) pairs.push_back(pair);
  }
  if (gone.size() == 1 && added.size() == 1) {
    pairs.emplace_back(gone[0], added[0]);
    return pairs;
  }
  for (const flux::Cluster* cluster : gone) pairs.emplace_back(cluster, nullptr);
  for (const flux::Cluster* cluster : added) pairs.emplace_back(nullptr, cluster);
  return pairs;
}

}  // namespace

ClusterComparison compare_clusters(const analysis::Analysis& base, const analysis::Analysis& head,
                                   const fs::path& path) {
  std::optional<checks::Deliveries> before(std::in_place, base);
  const checks::Deliveries after(head, files_of_children(*before));
  if (std::set<fs::path> children = files_of_children(after); starts_in(*before, children))
    before.emplace(base, std::move(children));
  ClusterComparison result;
  for (const auto& [was, is] : pair_clusters(before->fleet(), after.fleet()))
    ClusterComparer(Inventory(*before, was), Inventory(after, is), path, result).compare();
  return result;
}

}  // namespace crosscheck::diff
