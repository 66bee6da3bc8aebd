#pragma once

#include <optional>
#include <vector>

#include "report/baseline.h"
#include "report/masker.h"
#include "report/report.h"
#include "report/waiver.h"

namespace crosscheck::report {

/// What the person who runs a command decides about its verdict.
struct Terms {
  Gate gate;
  std::optional<Baseline> baseline;
};

/// The one place where findings are masked, waived, merged and judged.
class Ledger {
 public:
  /// `inputs` are as for `Masker`.
  Ledger(const Sources& sources, std::vector<Waiver> waivers, Terms terms = {}, std::vector<Origin> inputs = {});

  /// Marks what a waiver accepts, and records nothing. Safe to call from several threads.
  void waive(Findings& findings) const;

  /// Masks and waives the findings of one thing that was checked, in place. That is all that a shard, or a command
  /// that writes no report, can settle.
  void settle(Findings& findings);

  /// Also applies the baseline, and keeps a copy for the report. Returns the status of that thing.
  Status record(Findings& findings, bool was_checked = true);

  /// The same with no copy, for a command that has only one list.
  void take(Findings findings);

  /// All that have been recorded, in order.
  const Findings& findings() const { return findings_; }

  Masker& masker() { return masker_; }

  /// `report` with the merged findings and its verdict. Writes a baseline that has been learning, or throws `Error`.
  Report close(Report report) &&;

 private:
  void excuse(Findings& findings);

  const Sources& sources_;
  std::vector<Waiver> waivers_;
  Terms terms_;
  Masker masker_;
  Findings findings_;
};

}  // namespace crosscheck::report
