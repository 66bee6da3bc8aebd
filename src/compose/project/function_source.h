#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "base/source.h"
#include "doc/value.h"

namespace crosscheck::compose {

inline constexpr std::string_view kPackageMetadataGroup = "meta.pkg.crossplane.io";

/// A function whose Go or Python is in the repository.
struct FunctionSource {
  enum class Layout {
    kGo,
    /// A whole server, with a `pyproject.toml`.
    kPythonServer,
    /// A `main.py` that defines `compose`, as `up` once wrote it.
    kPythonModule,
  };

  Layout layout = Layout::kGo;
  std::filesystem::path folder;
};

std::optional<FunctionSource> function_source_in(const FileSystem& files, const std::filesystem::path& folder);

/// The stand-alone function that is published as the Function `declared`, or that is called `name` if that has no
/// package. `packages` are the repository's `crossplane.yaml` files. Nothing if there are two.
std::optional<FunctionSource> find_function_source(Sources& sources, const std::vector<doc::Value>& packages,
                                                   std::string_view name, const doc::Value& declared);

}  // namespace crosscheck::compose
