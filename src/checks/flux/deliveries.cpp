#include "checks/flux/deliveries.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "delivery/delivery.h"
#include "delivery/flux.h"
#include "doc/load.h"
#include "doc/object.h"
#include "flux/origins.h"
#include "flux/strictness.h"
#include "net/kube/cluster_groups.h"
#include "schema/definition.h"
#include "workspace/binding.h"

namespace crosscheck::checks {
namespace {

const report::Rule kUnknownGroupRule({.id = "deliver/unknown-group",
                                      .criterion = report::CriterionId::kDelivery,
                                      .meaning = "`delivery.yaml` names a cluster group that `crosscheck.yaml` lacks.",
                                      .fix = "Add it under `cluster_groups`."});

flux::Variables given_variables(const analysis::Analysis& analysis) {
  flux::Variables variables = analysis.workspace().config.variables;
  for (const std::string& variable : analysis.options().variables) {
    const std::size_t equals = variable.find('=');
    if (equals == std::string::npos)
      throw Error(fmt::format("--var `{}` has no value", variable), {}, "write --var NAME=VALUE");
    variables[variable.substr(0, equals)] = variable.substr(equals + 1);
  }
  return variables;
}

flux::Repository repository_of(const analysis::Analysis& analysis) {
  const workspace::Workspace& workspace = analysis.workspace();
  const std::string& version = analysis.options().kubernetes_version;
  flux::Repository repository{.sources = &analysis.sources(),
                              .top = analysis.files().git_top(workspace.root).value_or(workspace.root),
                              .source_folders = workspace.config.sources,
                              .variables = given_variables(analysis),
                              .kubernetes_version = version.empty() ? workspace.config.kubernetes_version : version};
  repository.is_builtin = [&analysis](const std::string& api_version, const std::string& kind) {
    const schema::Definition* definition = analysis.catalog().definition_of(api_version, kind);
    return definition != nullptr && definition->dialect != schema::Dialect::kCustomResource;
  };
  for (const workspace::Document& one : workspace.kustomizations)
    repository.kustomizations.push_back({one.value, one.path});
  for (const workspace::Document& one : workspace.flux_objects) repository.objects.push_back({one.value, one.path});
  for (const workspace::Outline& outline : workspace.outlines) {
    if (outline.path.stem() == "kustomization") repository.overlays.push_back(outline.path);
  }
  for (const auto& [kind, mention] : {std::pair("FluxInstance", "sync"), {"HelmRelease", "instance:"}}) {
    for (const doc::Value& instance : analysis.manifests().find(kind, mention).objects)
      repository.instances.push_back(instance);
  }
  std::vector<doc::Value> installers = repository.instances;
  for (const auto& [kind, mention] :
       {std::pair("Deployment", "kustomize-controller:v"), {"OCIRepository", "flux-manifests"}}) {
    for (const doc::Value& installer : analysis.manifests().find(kind, mention).objects)
      installers.push_back(installer);
  }
  // A patch of the bootstrap's may turn the gate on.
  repository.is_strict =
      flux::is_substitution_strict(installers) ||
      std::any_of(workspace.outlines.begin(), workspace.outlines.end(), [](const workspace::Outline& outline) {
        return has_substring(outline.chunk.text, "StrictPostBuildSubstitutions=true");
      });
  return repository;
}

}  // namespace

std::vector<Error> lock_charts(const workspace::Workspace& workspace, const analysis::Options& options, bool update,
                               packages::Lock& lock) {
  const packages::Releases former = lock.section(analysis::kChartLockSection);
  const analysis::ChartDownloads charts(options, update ? packages::Releases() : former, update);
  const analysis::Analysis analysis(workspace, workspace.root, options);
  const Deliveries deliveries(analysis, charts);
  packages::Releases releases = charts.releases();
  // We cannot tell which of the former entries a chart that failed would have led to.
  if (!charts.failures().empty()) releases.insert(former.begin(), former.end());
  lock.set_section(std::string(analysis::kChartLockSection), std::move(releases));
  return charts.failures();
}

Deliveries::Deliveries(const analysis::Analysis& analysis, std::set<fs::path> not_entries) : analysis_(analysis) {
  grow(analysis::ChartDownloads(analysis.options(), analysis::locked_charts(analysis.workspace())),
       std::move(not_entries));
}

Deliveries::Deliveries(const analysis::Analysis& analysis, const analysis::ChartDownloads& charts)
    : analysis_(analysis) {
  grow(charts, {});
}

void Deliveries::grow(const analysis::ChartDownloads& charts, std::set<fs::path> not_entries) {
  flux::Repository repository = repository_of(analysis_);
  repository.charts = &charts;
  repository.not_entries = std::move(not_entries);
  for (const fs::path& file : analysis_.workspace().delivery_files) add_delivery_file(file, repository);
  fleet_ = flux::grow_fleet(repository);
  for (const flux::Cluster& cluster : fleet_.clusters) {
    schemas_.emplace_back(analysis_, cluster);
    rebuilt_.push_back(rebuilt_in(cluster));
  }
}

RebuiltCompositions Deliveries::rebuilt_in(const flux::Cluster& cluster) const {
  RebuiltCompositions rebuilt;
  for (const flux::Unit& unit : cluster.units) {
    for (const doc::Value& object : unit.objects) {
      if (!doc::is_kind(object, "apiextensions.crossplane.io", "Composition")) continue;
      for (const workspace::Document& written : analysis_.workspace().compositions) {
        const bool is_its_source =
            written.value.origin() == object.origin() ||
            (doc::name_of(written.value) == doc::name_of(object) && written.path == file_of(object));
        if (is_its_source && written.value["spec"] != object["spec"])
          rebuilt.emplace(&written,
                          std::make_shared<const workspace::Document>(workspace::Document{object, written.path}));
      }
    }
  }
  return rebuilt;
}

BuiltXr Deliveries::as_built(const flux::Cluster& cluster, doc::Value xr) const {
  BuiltXr built{{std::move(xr), {}}};
  built.path = file_of(built.value);
  const RebuiltCompositions& rebuilt = rebuilt_[&cluster - fleet_.clusters.data()];
  if (rebuilt.empty()) return built;
  for (const workspace::Document* written : workspace::choose_compositions(analysis_.workspace(), built).compositions) {
    if (const auto found = rebuilt.find(written); found != rebuilt.end()) built.compositions.insert(*found);
  }
  return built;
}

bool BuiltXr::renders_like(const BuiltXr& other) const {
  return value == other.value &&
         std::equal(compositions.begin(), compositions.end(), other.compositions.begin(), other.compositions.end(),
                    [](const auto& a, const auto& b) { return a.second->value == b.second->value; });
}

std::vector<workspace::Target> BuiltXr::targets(const workspace::Workspace& workspace) const {
  std::vector<workspace::Target> found = workspace::targets_of(workspace, *this);
  for (workspace::Target& target : found) {
    if (const auto built = compositions.find(target.composition); built != compositions.end())
      target.composition = built->second.get();
  }
  return found;
}

void Deliveries::add_delivery_file(const fs::path& file, flux::Repository& repository) {
  report::Findings& faults = delivery_faults_[file];
  try {
    const deliver::Delivery delivery = deliver::parse_delivery(doc::load_document(analysis_.sources(), file));
    const net::kube::ClusterGroups groups =
        net::kube::ClusterGroups::parse(analysis_.workspace().config.cluster_groups);
    for (const deliver::Kustomization& entry : delivery.kustomizations) {
      report::append(faults, deliver::check_values({delivery.owner, {entry}}));
      if (entry.scope.is_group && !groups.contains(entry.scope.name)) {
        faults.push_back({.rules = {kUnknownGroupRule},
                          .severity = report::Severity::kWarning,
                          .message = fmt::format("crosscheck.yaml has no cluster group `{}`", entry.scope.name),
                          .origin = entry.written["scope"].place()});
      }
      doc::Value root = deliver::to_flux(entry);
      flux::take_origins(root, {&entry.written});
      const std::string name = entry.scope.label();
      auto same = std::find_if(repository.entries.begin(), repository.entries.end(),
                               [&](const flux::Entry& other) { return other.name == name; });
      if (same == repository.entries.end())
        same = repository.entries.insert(same, {.name = name, .folder = file.parent_path(), .is_made_up = true});
      same->objects.push_back(std::move(root));
    }
  } catch (const Error& error) {
    faults.push_back(report::finding_from(error, deliver::kInvalidValueRule));
  }
}

fs::path Deliveries::file_of(const doc::Value& object) const {
  const Origin origin = analysis_.sources().outermost(object.place());
  return origin ? analysis_.sources().path(origin.file) : analysis_.workspace().root / "-";
}

bool Deliveries::is_defined_under(const flux::Cluster& cluster, const flux::Unit& unit, const fs::path& path) const {
  for (const flux::Unit* step = &unit; !step->is_entry(); step = &cluster.units[step->parent]) {
    if (is_under(file_of(step->object), path)) return true;
  }
  return false;
}

bool Deliveries::is_xr(const doc::Value& object) const {
  return workspace::xrd_for(analysis_.workspace(), object, analysis_.focus()) != nullptr;
}

}  // namespace crosscheck::checks
