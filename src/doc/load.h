#pragma once

#include <filesystem>
#include <vector>

#include "base/error.h"
#include "base/source.h"
#include "doc/value.h"
#include "doc/yaml.h"

namespace crosscheck::doc {

/// What a file holds, and what was wrong with the rest of it.
struct Documents {
  std::vector<Value> values;
  std::vector<Error> errors;
};

/// The non-empty documents of a YAML or JSON text (several JSON values in a row too), with Kubernetes
/// `List`s replaced by their items. A broken document does not hide the others.
Documents read_manifests(const Sources& sources, FileId file);

/// The same for one stretch of that file.
Documents read_manifests(const YamlChunk& chunk, FileId file);

/// As `read_manifests`, for a file or `-`, but throws the first error.
std::vector<Value> load_manifests(Sources& sources, const std::filesystem::path& path);

/// The one YAML or JSON document of a file, or null if it is empty. Throws `Error`.
Value load_document(Sources& sources, const std::filesystem::path& path);

}  // namespace crosscheck::doc
