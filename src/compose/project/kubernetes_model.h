#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace crosscheck::compose {

struct KubernetesModel {
  std::string text;
  /// The other schemas of its package that it uses.
  std::vector<std::string> needs;
};

/// Whether a dotted path within the models is for Kubernetes' own types, as `io.k8s.api.core.v1` is.
bool is_kubernetes_model_package(std::string_view package);

std::vector<std::string> kubernetes_model_names(std::string_view package);

/// One type of such a package, with the fields that it has in any Kubernetes version. Nothing if there is no such type.
std::optional<KubernetesModel> kubernetes_model(std::string_view package, std::string_view name);

}  // namespace crosscheck::compose
