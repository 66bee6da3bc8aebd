#pragma once

#include <filesystem>
#include <vector>

#include "checks/renders.h"

/// Renders that need input which the repository does not have.
namespace crosscheck::checks {

/// Renders and checks an example. An object that one of its steps fails without is made up.
CheckedRender check_example(const analysis::Analysis& analysis, const ReadIndex& reads,
                            const workspace::Target& target);

struct MadeUpCheck {
  /// It counts unless an example renders the composition, as a nested XR.
  Work work;
  /// The fullest XR that renders and what was supplied to it; empty if none renders.
  doc::List example;
};

/// Renders and checks a composition that has no example, with the least and the fullest XR that suit it.
MadeUpCheck check_without_example(const analysis::Analysis& analysis, const ReadIndex& reads,
                                  const workspace::Document& composition);

/// Writes a made-up example into `folder`, under the composition's name, unless that file exists. A note says which.
report::Findings save_example(const analysis::Analysis& analysis, const std::filesystem::path& folder,
                              const workspace::Document& composition, const doc::List& example);

}  // namespace crosscheck::checks
