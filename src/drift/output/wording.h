#pragma once

#include <string>
#include <vector>

#include "drift/assessment.h"

// The sentences that the text, Markdown and HTML formats share. None of it is escaped.
namespace crosscheck::drift {

/// The resource's API group, and its cluster or file.
std::string whereabouts(const Assessment& assessment);

/// The line above the diff, or the one that says why there is none.
std::string headline(const Assessment& assessment);

/// The lines below the diff: redacted paths, the failure, the counts, and what was equated.
std::vector<std::string> remarks(const Assessment& assessment, bool verbose);

/// `3 managed resources: 1 drifted, 2 in sync`, and a second line on fields if there is anything to say.
std::vector<std::string> summary_lines(const Summary& summary);

std::string tree_text(const TreeNode& root);

}  // namespace crosscheck::drift
