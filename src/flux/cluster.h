#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "flux/build.h"

namespace crosscheck::flux {

inline const report::Rule kOtherSourceRule(
    {.id = "deliver/other-source",
     .criterion = report::CriterionId::kDelivery,
     .meaning = "The source of a Kustomization or a chart is not this checkout, so it was not built.",
     .fix = "Name the folder that has its files under `sources` in `crosscheck.yaml`, or accept it as unchecked."});
inline const report::Rule kUncheckedChartRule(
    {.id = "deliver/unchecked-chart",
     .criterion = report::CriterionId::kDelivery,
     .meaning = "A chart could not be had or rendered here, or its values schema refers to other files.",
     .fix = "Install `helm`, run once without `--offline`, or supply what the message names."});

/// Whether it says why a unit is unchecked.
inline bool is_unchecked(const report::Finding& finding) {
  return finding.is(kUncheckedPathRule) || finding.is(kOtherSourceRule) || finding.is(kUncheckedChartRule);
}

bool is_kustomization(const doc::Value& object);
bool is_release(const doc::Value& object);

/// Whether the label or annotation `kustomize.toolkit.fluxcd.io/NAME` has this value, in any case.
bool is_marked(const doc::Value& object, std::string_view name, std::string_view value);

/// One thing that applies objects: a Kustomization, a HelmRelease, or a cluster's entry point.
struct Unit {
  /// As its parent builds it. Null for the entry point.
  doc::Value object;
  /// Its index in the cluster. The entry point is its own parent.
  std::size_t parent = 0;
  /// The cluster that has it, and the one that gets its objects: empty, or the name of a `kubeConfig`.
  std::string home;
  std::string destination;

  Build::Status status = Build::Status::kBuilt;
  /// Whether its files are in this checkout.
  bool is_local = false;
  /// It was built without values that only the cluster has, so a fault may not be one there.
  bool is_tentative = false;
  /// Single values of those were made up, so a fault that may be theirs may not be one there.
  bool has_placeholders = false;
  /// As they are applied.
  std::vector<doc::Value> objects;
  /// For objects that name none. Only Helm has one.
  std::string default_namespace;
  /// With an error among them, Flux applies and prunes nothing.
  report::Findings findings;
  /// The variables that are still written out in its objects.
  std::set<std::string> unknown_variables;
  /// A Secret with the secret values that went in, or null.
  doc::Value secrets;

  std::vector<fs::path> inputs;
  /// Of all that we know to go in. While it stays the same, so do the objects, built or not.
  std::string digest;
  /// What goes in without our seeing its effect, by how a report names it. The values are only to be compared.
  std::map<std::string, std::string> unseen_inputs;
  std::shared_ptr<const Footprint> footprint;

  bool is_entry() const { return object.is_null(); }
  const doc::Value& spec() const { return object["spec"]; }
  const std::string& namespace_name() const;
  /// `Kustomization flux-system/apps`, with its home if that is another cluster.
  std::string label() const;
  /// The text without the values of `secrets`.
  std::string without_secrets(std::string text) const;
};

struct Cluster {
  std::string name;
  /// As in its `Entry`.
  bool is_declared = false;
  bool has_made_up_entry = false;
  /// The entry point, then each unit after its parent.
  std::vector<Unit> units;
  /// Of all units.
  std::set<std::string> unknown_variables;
};

/// Whether the value, or one within it, is encrypted or waits for one of these variables.
bool holds_unknown(const doc::Value& value, const std::set<std::string>& variables);

}  // namespace crosscheck::flux
