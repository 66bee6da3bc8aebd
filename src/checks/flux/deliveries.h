#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>

#include "analysis/analysis.h"
#include "analysis/chart_downloads.h"
#include "checks/flux/cluster_schemas.h"
#include "flux/fleet.h"

namespace crosscheck::checks {

/// The Compositions that Flux changes with patches or variables, by the document that they are built from.
using RebuiltCompositions = std::map<const workspace::Document*, std::shared_ptr<const workspace::Document>>;

/// An XR as a cluster gets it, with those of its Compositions that the cluster does not get as they are written.
struct BuiltXr : workspace::Document {
  RebuiltCompositions compositions = {};

  bool renders_like(const BuiltXr& other) const;
  /// They point into it.
  std::vector<workspace::Target> targets(const workspace::Workspace& workspace) const;
};

/// What each cluster gets from one revision. `validate` and `diff` both read it.
class Deliveries {
 public:
  /// The Kustomizations in the files `not_entries` start no cluster.
  explicit Deliveries(const analysis::Analysis& analysis, std::set<fs::path> not_entries = {});
  /// With the charts of this store, in place of those that the lock names.
  Deliveries(const analysis::Analysis& analysis, const analysis::ChartDownloads& charts);

  const analysis::Analysis& analysis() const { return analysis_; }
  const flux::Fleet& fleet() const { return fleet_; }
  /// Of a cluster of the fleet.
  const ClusterSchemas& schemas_of(const flux::Cluster& cluster) const {
    return schemas_[&cluster - fleet_.clusters.data()];
  }

  /// The faults of each `delivery.yaml`.
  const std::map<fs::path, report::Findings>& delivery_faults() const { return delivery_faults_; }

  /// The file that a built object comes from, as far as it is in the checkout.
  fs::path file_of(const doc::Value& object) const;
  /// Whether the unit, or one above it, is defined under the path.
  bool is_defined_under(const flux::Cluster& cluster, const flux::Unit& unit, const fs::path& path) const;
  /// Whether an XRD of the repository defines its kind.
  bool is_xr(const doc::Value& object) const;
  BuiltXr as_built(const flux::Cluster& cluster, doc::Value xr) const;

 private:
  RebuiltCompositions rebuilt_in(const flux::Cluster& cluster) const;
  void grow(const analysis::ChartDownloads& charts, std::set<fs::path> not_entries);
  void add_delivery_file(const fs::path& file, flux::Repository& repository);

  const analysis::Analysis& analysis_;
  std::map<fs::path, report::Findings> delivery_faults_;
  flux::Fleet fleet_;
  std::deque<ClusterSchemas> schemas_;
  std::vector<RebuiltCompositions> rebuilt_;
};

/// Makes the lock's section for charts anew, from the charts that the clusters use, and returns why some could not be
/// had. What is locked stays as it is, unless `update`.
std::vector<Error> lock_charts(const workspace::Workspace& workspace, const analysis::Options& options, bool update,
                               packages::Lock& lock);

}  // namespace crosscheck::checks
