#pragma once

#include <optional>

#include "analysis/analysis.h"
#include "report/file_changes.h"
#include "report/finding.h"

/// What an editor or `validate --fix` needs to act on a finding.
namespace crosscheck::checks {

/// `report::changes_of`, but empty unless every file is one of the repository at `root` that may be edited. `root` is
/// that of the workspace.
std::vector<report::FileChange> changes_in_repository(const Repair& repair, const Sources& sources,
                                                      const std::filesystem::path& root);

/// The repair that waives `finding` and as little else as it can, in the crosscheck.yaml of `analysis`, which it makes
/// if there is none. It counts once the author has written its reason. Nothing if the finding has a waiver already,
/// breaks no rule, or the file is written in a way that cannot be extended.
std::optional<Repair> waiver_for(const report::Finding& finding, const analysis::Analysis& analysis);

}  // namespace crosscheck::checks
