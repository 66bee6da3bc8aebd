#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "base/error.h"
#include "base/source.h"
#include "compose/repository.h"

namespace crosscheck::compose {

/// Thrown for files that the repository does not show.
class MountedFromElsewhere : public Error {
 public:
  explicit MountedFromElsewhere(const std::string& message, Origin where = {})
      : Error(message, where, "map the step's path to a folder under `sources` in crosscheck.yaml") {}
};

/// The values of a ConfigMap, as texts whose places are those in the repository.
struct ConfigMapFiles {
  Origin origin;
  std::map<std::string, FileId> files;
  /// The repository has another of its name, or an overlay that changes it.
  bool has_variants = false;
};

/// The ConfigMap nearest to the file `near`, written out or made by a `configMapGenerator`. Throws
/// `MountedFromElsewhere`, or `Error` if it cannot be mounted as it stands.
ConfigMapFiles find_config_map(Sources& sources, const Repository& repository, const std::string& name,
                               const std::filesystem::path& near);

}  // namespace crosscheck::compose
