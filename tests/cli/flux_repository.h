#pragma once

#include <fmt/core.h>

#include <string>

#include "support/platform.h"

namespace crosscheck::test {

/// A git checkout with no files yet.
struct FluxRepository : CommittedPlatform {
  FluxRepository() {
    git({"rm", "-rq", "."});
    write("README.md", "");
    commit();
  }
};

inline std::string flux_kustomization(std::string_view name, std::string_view more,
                                      std::string_view source = "flux-system") {
  return fmt::format(
      "---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {}, namespace: "
      "flux-system}}\n"
      "spec:\n  interval: 5m\n  prune: true\n  sourceRef: {{kind: GitRepository, name: {}}}\n  {}\n",
      name, source, more);
}

inline std::string flux_source(std::string_view kind, std::string_view name, std::string_view more) {
  return fmt::format(
      "---\napiVersion: source.toolkit.fluxcd.io/v1\nkind: {}\nmetadata: {{name: {}, namespace: flux-system}}\nspec: "
      "{{interval: 5m, {}}}\n",
      kind, name, more);
}

/// Of the chart in `charts/NAME`, unless `chart` says otherwise. `more` starts on line 9.
inline std::string helm_release(std::string_view name, std::string_view more = {}, std::string_view chart = {}) {
  const std::string local = fmt::format(
      "chart: {{spec: {{chart: ./charts/{}, sourceRef: {{kind: GitRepository, name: flux-system}}}}}}", name);
  return fmt::format(
      "---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: {}, namespace: flux-system}}\n"
      "spec:\n  interval: 5m\n  targetNamespace: shop\n  {}\n  {}\n",
      name, chart.empty() ? local : chart, more);
}

/// `data` starts on line 6.
inline std::string config_map(std::string_view name, std::string_view data = "key: value",
                              std::string_view space = "shop") {
  return fmt::format("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {}, namespace: {}}}\ndata:\n  {}\n", name,
                     space, data);
}

}  // namespace crosscheck::test
