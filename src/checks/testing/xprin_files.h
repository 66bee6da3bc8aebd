#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/analysis.h"
#include "base/files.h"
#include "checks/testing/inputs.h"

namespace crosscheck::checks {

/// The text of an xprin suite, which is YAML only once its template actions are hidden.
class XprinText {
 public:
  /// Throws `Error` if it is malformed.
  XprinText(Sources& sources, const std::filesystem::path& file);

  const doc::Value& suite() const { return suite_; }

  /// A string of the suite with its actions run. Throws `Error` at the string if one fails.
  doc::Value expanded(const doc::Value& text, const doc::Value& variables) const;
  /// The same as it was written.
  std::string written(const doc::Value& text) const;

 private:
  doc::Value suite_;
  std::vector<std::string> actions_;
};

/// The files that the tests of one suite hand to each other and to their hooks. They are on disk only if hooks may run.
class XprinFiles {
 public:
  XprinFiles(const analysis::Analysis& analysis, const std::filesystem::path& suite, bool allow_hooks);

  /// Keeps an output, and returns its path.
  std::string keep(const std::string& name, const doc::List& objects, const std::string& text);
  /// Returns the path of a copy of an input, which a hook may change.
  std::string copy(const doc::Value& path, const std::string& into);

  /// The objects at a path of the suite, or at one of those. Throws `Error`.
  doc::List objects_at(const doc::Value& path) const;
  doc::Value document_at(const doc::Value& path) const;

 private:
  struct Copy {
    doc::Value original;
    std::map<std::filesystem::path, std::string> texts;
  };

  /// The original, unless a hook changed the copy: its lines are the ones to show.
  doc::Value source_of(const doc::Value& path) const;

  const analysis::Analysis& analysis_;
  TestInputs inputs_;
  std::optional<TemporaryFolder> folder_;
  std::map<std::string, doc::List> outputs_;
  std::map<std::string, Copy> copies_;
};

}  // namespace crosscheck::checks
