#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "analysis/render_tree.h"

namespace crosscheck::analysis {

struct ComposedResource {
  /// Once every resource is healthy, which is what a cluster runs.
  doc::Value settled;
  /// In the first render; null if it waits for others.
  doc::Value first;
  Origin key_origin;
};

/// All that one XR composes, through nested XRs too.
struct Composed {
  doc::Value xr;
  /// The context of each render, with the environment. Its secrets may be copied into the resources.
  doc::Value contexts = doc::Value::map();
  /// By composition key; `outer/inner` for what a nested XR composes.
  std::map<std::string, ComposedResource> resources;
  std::set<const workspace::Document*> compositions;
  /// Why the resources are not known. An error if the render failed, a warning if it could not be run.
  std::optional<report::Finding> problem;
};

Composed composed_by(const RenderTree& tree);

}  // namespace crosscheck::analysis
