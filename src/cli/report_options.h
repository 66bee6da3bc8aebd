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

 private:
  std::vector<std::string> formats_;
  std::string fail_on_ = "error";
  std::string baseline_;
  std::string write_baseline_;
  bool allow_unchecked_ = false;
  bool verbose_ = false;
};

}  // namespace crosscheck::cli
