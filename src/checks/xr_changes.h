#pragma once

#include <string>
#include <vector>

#include "analysis/analysis.h"

namespace crosscheck::checks {

/// The fields that a test's `set`, or `--set`, has changed in one XR.
class XrChanges {
 public:
  explicit XrChanges(const analysis::Analysis& analysis) : analysis_(analysis) {}

  /// `set` maps paths to values, and null removes a field. Throws `Error` at the entry that cannot be applied.
  void apply(const doc::Value& set, workspace::Document& xr);

  /// Of what the API server finds in `xr`, points those that a change caused at that change, and offers to correct a
  /// misspelt path.
  void blame(report::Findings& findings, const workspace::Document& xr) const;

 private:
  struct Change {
    doc::Entry entry;
    doc::Path path;
    /// The map that holds the entry.
    doc::Value set;
  };

  std::vector<Repair> respellings(const Change& change, std::size_t segment, std::string_view name, bool is_safe) const;
  void remove(const Change& change, doc::Value& xr) const;
  void offer_respelling(const Change& change, std::size_t segment, const workspace::Document& xr,
                        report::Finding& finding) const;

  const analysis::Analysis& analysis_;
  doc::Value original_;
  std::vector<Change> changes_;
};

/// The `set` that these `PATH=VALUE` stand for. Each value is YAML. Throws `Error`.
doc::Value parse_assignments(const std::vector<std::string>& assignments, Sources& sources);

}  // namespace crosscheck::checks
