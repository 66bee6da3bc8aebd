#pragma once

#include "analysis/render_tree.h"
#include "checks/reads/step_reads.h"
#include "checks/work.h"

namespace crosscheck::checks {

struct CheckedRender {
  analysis::RenderTree tree;
  /// The XR against its XRD, and what it and its nested XRs compose for duplicates, against schemas and against policy.
  /// Its first outcome is that of the example, if there is one.
  Work renders;
  /// What the code reads, against what the render had.
  Work reads;
};

/// Stages 3 and 4 for one XR. `example` is as the repository has it, and null for an XR that was made up.
CheckedRender check_render(const analysis::Analysis& analysis, const ReadIndex& reads,
                           const workspace::Document* example, analysis::RenderTree tree);

/// Whether the first render failed on something that no XR could change, such as code that does not compile.
bool fails_whatever_the_input(const analysis::Analysis& analysis, const analysis::RenderTree& tree);
bool fails_whatever_the_input(const analysis::Analysis& analysis, const workspace::Document& composition,
                              const compose::RenderResult& result);

/// The steps of the tree that did not run or, if there are none, its composition.
std::vector<Unseen> unseen_in(const analysis::RenderTree& tree);

}  // namespace crosscheck::checks
