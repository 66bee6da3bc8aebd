#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "policy/audit.h"
#include "support/check.h"

namespace crosscheck::policy::testing {

/// An audit of a YAML stream, with the texts that its findings point into.
class Audited {
 public:
  explicit Audited(std::string_view yaml, const Settings& settings = {});

  /// The unwaived findings of one rule.
  report::Findings of(std::string_view rule) const;
  bool fails(std::string_view rule) const { return !of(rule).empty(); }
  /// The text of the line that a finding points at, trimmed.
  std::string line(const report::Finding& finding) const;
  /// `id=status` for each criterion, joined by spaces.
  std::string verdict() const;

  Sources sources;
  Auditor auditor;
  Audit audit;
};

/// Whether the rule, turned on alone, objects to the stream.
bool fails(std::string_view rule, std::string_view yaml);
bool fails_upstream(std::string_view rule, std::string_view yaml);

/// Deployment `web`. `container` and `pod` are more entries of flow maps; `labels` is a flow map.
std::string deployment(std::string_view container = {}, std::string_view pod = {},
                       std::string_view labels = "{app: web}");

/// One document in flow style, followed by `---`. `rest` is more entries.
std::string document(std::string_view api_version, std::string_view kind, std::string_view name,
                     std::string_view rest = {});

}  // namespace crosscheck::policy::testing
