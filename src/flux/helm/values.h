#pragma once

#include <string>
#include <vector>

#include "flux/cluster_index.h"

namespace crosscheck::flux {

inline const report::Rule kValuesRule(
    {.id = "deliver/chart-values",
     .criterion = report::CriterionId::kDelivery,
     .meaning = "The values of a HelmRelease cannot be read, or do not fit its chart's schema, so it is not installed.",
     .fix = "Correct the value."});

struct ReleaseValues {
  /// With their origins.
  doc::Value values = doc::Value::map();
  /// The ConfigMaps and Secrets whose values we do not know, as `Kind name`.
  std::vector<std::string> from_cluster;
  /// Those of them that are more than one value.
  bool lacks_whole_files = false;
  /// Their names, and what is written for them, encrypted.
  std::string unseen;
  /// As in `Unit`.
  doc::Value secrets;
  report::Findings findings;
};

/// `valuesFrom` and `values`, merged as helm-controller does.
ReleaseValues find_values(Sources& sources, const ClusterIndex& index, const Unit& release);

}  // namespace crosscheck::flux
