#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "doc/value.h"
#include "flux/envsubst.h"
#include "flux/helm/chart.h"
#include "report/finding.h"

namespace crosscheck::flux {

/// An object as a file has it.
struct Written {
  doc::Value value;
  fs::path path;
};

/// Where a cluster's tree starts.
struct Entry {
  /// A folder from the top of the checkout, or the scope of a `delivery.yaml`.
  std::string name;
  /// What is near it belongs to the cluster, if nothing builds it.
  fs::path folder;
  /// What something other than Flux applies.
  std::vector<doc::Value> objects;
  /// The repository says that Flux starts here, so little else can be in the cluster.
  bool is_declared = false;
  /// No file has these objects: they stand for a `delivery.yaml` or a FluxInstance.
  bool is_made_up = false;
  /// Why `objects` may not be all.
  report::Findings gaps;
};

/// All that decides what Flux makes of one revision.
struct Repository {
  Sources* sources = nullptr;
  /// Of the checkout, where Flux's paths start.
  fs::path top;
  std::vector<Written> kustomizations;
  /// Sources, ArtifactGenerators and ConfigMaps.
  std::vector<Written> objects;
  /// FluxInstances, and HelmReleases that may install one.
  std::vector<doc::Value> instances;
  /// The files of kustomize.
  std::vector<fs::path> overlays;
  /// Beside those that the files show.
  std::vector<Entry> entries;
  /// Files whose Kustomizations start no cluster.
  std::set<fs::path> not_entries;

  /// A source's URL or `Kind/name`, and the folder that holds its files.
  std::map<std::string, fs::path> source_folders;
  /// They win over those of `substituteFrom`.
  Variables variables;
  /// An undefined variable fails a build, and is not just empty.
  bool is_strict = true;
  std::string kubernetes_version;
  /// Whether that release of Kubernetes has a kind of its own at an API version.
  std::function<bool(const std::string& api_version, const std::string& kind)> is_builtin;
  const ChartStore* charts = nullptr;
};

}  // namespace crosscheck::flux
