#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "cli/docs/page.h"

/// Each check returns what is wrong with a page, as lines of `page:line: problem`, or nothing.
namespace crosscheck::test::docs {

/// README.md, the pages under docs/ and any SKILL.md.
std::vector<Page> manual();

/// Relative links lead to a file under `root`, and to a heading in it if they name one.
std::string check_links(const Page& page, const fs::path& root);

/// Every call of crosscheck, run or not, names a command and flags that exist, and every marker is a known one.
std::string check_flags(const Page& page);

/// The `--help` of a command ends with an example that calls it, with flags that exist.
std::string check_help_examples(std::string_view command, std::string_view help);

/// Samples of crosscheck.yaml and delivery.yaml are accepted by each command that reads them.
std::string check_samples(const Page& page);

/// Runs the page's commands, in order, in a new git repository that holds a copy of `examples/`. With a kubeconfig it
/// runs the blocks marked `cluster`, and without one those that need no cluster. Either way it makes the
/// changes to files that the page shows.
std::string check_commands(const Page& page, const fs::path& kubeconfig = {});

}  // namespace crosscheck::test::docs
