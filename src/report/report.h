#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "doc/value.h"
#include "report/finding.h"

namespace crosscheck::report {

/// In order of weight: the status of a whole is the greatest of its parts.
enum class Status { kPass, kUnchecked, kFail };

std::string_view status_name(Status status);

struct Criterion {
  std::string id;
  Status status = Status::kPass;
  std::string summary;  ///< A few words for the table: what was checked, or why it was not.
};

/// One example and its render.
struct Target {
  std::string example;  ///< Empty for a composition that has none.
  std::string composition;
  Status status = Status::kPass;
  std::map<std::string, int> kinds;
  std::optional<int> score;
  doc::Value extra;  ///< More fields for its JSON row.
};

/// The result of `validate`, `lint`, `schema check` or `explore`.
struct Report {
  bool ok = true;
  std::optional<int> score;
  std::vector<Criterion> criteria;
  std::vector<Target> targets;
  Findings findings;
  std::vector<std::string> remarks;  ///< Lines about the run as a whole, shown under the table.
  doc::Value extra;                  ///< More top-level fields for the JSON form.
};

/// What makes a run fail, besides a failed criterion.
struct Gate {
  Severity fail_on = Severity::kError;
  bool allow_unchecked = false;
};

bool passes(const Report& report, const Gate& gate);

/// Makes one finding of those that are one fault (the same concern and field, or the same finding seen
/// through several examples) and equally waived, keeping the highest severity; then sorts by place.
Findings merge_findings(Findings findings, const Sources& sources);

}  // namespace crosscheck::report
