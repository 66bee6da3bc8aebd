#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/source.h"
#include "doc/read_path.h"
#include "kcl/syntax/ast.h"
#include "report/finding.h"
#include "report/rule.h"

namespace crosscheck::kcl {

inline const report::Rule kTrailingBlankLinesRule({.id = "kcl/trailing-blank-lines",
                                                   .criterion = report::CriterionId::kFormat,
                                                   .meaning = "The file ends with blank lines.",
                                                   .fix = "Remove them, or run `crosscheck validate --fix`."});

/// The files of one package, in the order in which they run. They share their top-level names.
using PackageFiles = std::span<const ast::Module* const>;

/// Layout faults of one file, for the format stage: `kcl/trailing-blank-lines` and
/// `kcl/multiline-comprehension`.
report::Findings lint_layout(const ast::Module& module);

/// Hazards in code that runs without complaint: `kcl/mutated-resource` and `kcl/dict-get`.
report::Findings lint_code(PackageFiles package);

struct ParamReads {
  std::vector<doc::ReadPath> paths;
  /// By `==` and `!=`, and by `in` and `not in` a list, but for texts that the code may itself put in place of a part.
  std::vector<doc::Comparison> comparisons;
};

/// The paths under `option("params")` that the package reads, directly or through names that stand for nothing else.
/// Each is listed once for each place where its last step is written, in source order. Reads that cannot be followed
/// with certainty are left out. A step is guarded if somewhere it is a condition, has a default with `or`, is looked
/// for with `in`, is compared with `None` or `Undefined`, or is followed by `?.`.
ParamReads find_param_reads(PackageFiles package);

}  // namespace crosscheck::kcl
