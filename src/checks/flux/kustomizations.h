#pragma once

#include <memory>
#include <vector>

#include "analysis/analysis.h"
#include "checks/work.h"

namespace crosscheck::checks {

class Deliveries;
struct BuiltXr;

/// The work on one Kustomization, HelmRelease or entry point.
struct UnitWork {
  Work work;
  /// What it asked of the files, where something records.
  std::shared_ptr<const Footprint> footprint;
};

/// Whether Flux has any part in the scope.
bool has_flux(const workspace::Scope& scope);

/// The XRs that the units in scope apply, after patches and variables, with the origins of the files that they came
/// from.
std::vector<BuiltXr> built_xrs(const Deliveries& deliveries, const workspace::Scope& scope);

/// Checks `delivery.yaml`, and each unit in scope with all that it applies.
std::vector<UnitWork> check_flux(const Deliveries& deliveries, const workspace::Scope& scope);

/// `targets`, with each XR as Flux would apply it in place of the file that it was built from.
std::vector<workspace::Target> with_built_examples(const workspace::Workspace& workspace,
                                                   std::vector<workspace::Target> targets,
                                                   const std::vector<BuiltXr>& built_xrs);

}  // namespace crosscheck::checks
