#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/source.h"
#include "policy/audit.h"

namespace crosscheck::policy {

struct Input {
  std::vector<Manifest> manifests;
  /// An error for each document that could not be read. The others are still there.
  report::Findings findings;
};

/// Reads YAML and JSON files; `-` is standard input. With `upstream_quirks` it also works out what each tool's
/// own reader would make of them. Throws `Error` if a file cannot be opened.
Input read_input(Sources& sources, const std::vector<std::filesystem::path>& files, bool upstream_quirks);

/// Adds an error for each field that a built-in kind does not have or cannot decode, unless `findings` has one there.
void add_schema_findings(Sources& sources, const std::vector<Manifest>& manifests,
                         const std::string& kubernetes_version, report::Findings& findings);

/// `input`: it fails if a document or a field could not be read, whatever the rules made of the rest.
report::Criterion input_criterion(const report::Findings& findings, std::size_t objects, std::size_t files);

}  // namespace crosscheck::policy
