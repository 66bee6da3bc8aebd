#pragma once

#include <vector>

#include "analysis/analysis.h"
#include "assist/fields.h"

/// Between compositions, the files that their steps run, and their examples.
namespace crosscheck::assist {

/// In the order in which the function takes them; none for inline code.
std::vector<FileId> files_of(Sources& sources, const compose::BoundStep& step);

/// The strings of `input` that are KCL or templates.
doc::List inline_code_of(const compose::BoundStep& step, const doc::Value& input);

struct Runners {
  Compositions compositions;
  /// The first step that runs the file, and its input.
  const compose::BoundStep* step = nullptr;
  doc::Value input;
};

/// The steps in `language` whose code is the file, or the nearest folder that holds it.
Runners runners_of(const analysis::Analysis& analysis, const std::filesystem::path& file,
                   const compose::Builtin& language);

/// For code that no step is known to run, as while its composition is being written.
Compositions compositions_nearest(const analysis::Analysis& analysis, const std::filesystem::path& file);

/// The examples that are rendered with one of `compositions`.
std::vector<workspace::Target> targets_with(const analysis::Analysis& analysis, const Compositions& compositions);

}  // namespace crosscheck::assist
