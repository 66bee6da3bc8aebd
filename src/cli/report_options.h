#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "report/report.h"

namespace crosscheck::cli {

/// The flags of every command that ends in a report: `--format FORMAT[=FILE]`, `--fail-on`,
/// `--allow-unchecked`, `--baseline`, `--write-baseline` and `--verbose`.
class ReportOptions {
 public:
  void declare(Options& options);

  /// Marks the findings that the baseline knows as waived. Call it after waivers and before
  /// computing criteria. With `--write-baseline`, the current findings become the baseline.
  void apply_baseline(report::Findings& findings, Sources& sources) const;

  /// Merges and sorts the findings, sets `ok`, writes each format, and returns the exit status.
  /// `text`, if given, is printed in place of the text form.
  int finish(report::Report report, const Sources& sources, const std::string* text = nullptr) const;

  /// The same for a part of a run. `rest` says, in every format, what was left out; it does not fail the part.
  int finish_part(report::Report report, report::Criterion rest, const Sources& sources) const;

  bool writes_baseline() const { return !write_baseline_.empty(); }

  /// What decides the verdict, the baseline's content included, for another process to `adopt`.
  doc::Value terms(Sources& sources) const;
  /// Takes from `terms` whatever our own flags leave open.
  void adopt(const doc::Value& terms);

 private:
  void conclude(report::Report& report, const Sources& sources) const;
  int write(const report::Report& report, const Sources& sources, const std::string* text) const;

  std::vector<std::string> formats_;
  std::string fail_on_;
  std::string baseline_;
  doc::Value adopted_baseline_;
  std::string write_baseline_;
  bool allow_unchecked_ = false;
  bool verbose_ = false;
};

}  // namespace crosscheck::cli
