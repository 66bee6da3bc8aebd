#pragma once

#include <string>
#include <vector>

#include "doc/value.h"
#include "flux/helm/chart.h"

namespace crosscheck::flux {

struct HelmRequest {
  std::string release;
  std::string namespace_name;
  doc::Value values;
  /// Empty for helm's own.
  std::string kubernetes_version;
  /// What `.Capabilities.APIVersions` has, beside Kubernetes' own.
  std::vector<std::string> api_versions;
  /// For what has no line in the checkout.
  Origin place;
  /// The result is then not cached.
  bool has_secret_values = false;
  /// helm-controller passes the templates' objects through kustomize, which refuses a key that is written twice.
  bool is_for_flux = false;
};

struct Manifests {
  /// Those of the templates, hooks included but for tests.
  std::vector<doc::Value> objects;
  /// Those of `crds` folders.
  std::vector<doc::Value> definitions;
};

/// The values do not fit the chart's schema. `related` has each fault, at the value.
class RefusedValues : public Error {
 public:
  using Error::Error;
};

/// Renders with the real `helm template`, on a copy of the chart. Throws `RefusedValues`, another `Error` if helm
/// refuses it, and `CannotBuildHere` if there is no helm or the failure may be for want of a cluster.
Manifests render_chart(Sources& sources, const Chart& chart, const HelmRequest& request);

}  // namespace crosscheck::flux
