#pragma once

#include <cstddef>
#include <string_view>

#include "kcl/engine.h"
#include "kcl/program/parse_cache.h"
#include "kcl/program/program.h"
#include "report/finding.h"

namespace crosscheck::kcl {

/// The longest chain of packages that import one another.
inline constexpr std::size_t kMaxImportDepth = 200;

inline constexpr std::string_view kSyntaxRule = "kcl/syntax";
inline constexpr std::string_view kImportRule = "kcl/import";
inline constexpr std::string_view kMissingDependencyRule = "kcl/missing-dependency";

struct LoadedProgram {
  /// Whole only when there are no findings. Its imports then form no cycle.
  Program program;
  report::Findings findings;
  bool dependency_missing = false;
};

/// Parses the main package and what it imports. Of a dependency's files that only declare schemas and types, it loads
/// those whose names are used. Throws Error for a missing input or a malformed override.
LoadedProgram load_program(ParseCache& cache, const CompileRequest& request);

}  // namespace crosscheck::kcl
