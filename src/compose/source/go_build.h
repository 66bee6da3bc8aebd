#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compose/render.h"
#include "compose/source/source_tree.h"
#include "net/sandbox.h"

namespace crosscheck::compose {

/// Thrown for code that its compiler refuses, and so would anywhere.
class CompileFault : public Error {
 public:
  using Error::Error;
};

/// The folders that the module's `go.mod` puts in place of other modules. Throws `Error`.
std::vector<std::filesystem::path> replacing_folders(const SourceTree& module);

/// Builds the main package of the first of `modules`, unless the cache has `digest`. The others are its
/// `replacing_folders`. Throws `Error`.
net::Confined build_go_function(const std::vector<const SourceTree*>& modules, std::string_view digest,
                                Sources& sources, const RendererOptions& options);

}  // namespace crosscheck::compose
