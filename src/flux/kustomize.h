#pragma once

#include <exception>
#include <vector>

#include "flux/stage.h"

namespace crosscheck::flux {

struct Kustomized {
  /// They have no origins.
  std::vector<doc::Value> objects;
  /// An `Error` if kustomize refuses the build, or `CannotBuildHere`.
  std::exception_ptr failure;
};

/// Builds each with the real `kustomize` (or `kubectl kustomize`), in as few runs as give the same result, and not at
/// all if the cache has the result for the same files.
std::vector<Kustomized> kustomize(const std::vector<const Staged*>& builds);

}  // namespace crosscheck::flux
