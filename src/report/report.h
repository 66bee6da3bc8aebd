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
  std::string summary;   ///< A few words for the table: what was checked, or why it was not.
  bool is_idle = false;  ///< There was nothing to look at.
};

/// One example and its render.
struct Target {
  std::string example;  ///< Empty for a composition that has none.
  std::string composition;
  Status status = Status::kPass;
  std::map<std::string, int> kinds;
  std::optional<int> score;
  doc::Value extra;  ///< More fields for its JSON row.
  bool is_made_up = false;
  /// From `test`: the name of the test, whose file is `example`. One that is skipped has not failed, nor passed.
  std::string test;
  bool is_skipped = false;
};

/// How much of a repository a run looked at. The objects are examples, provider configs, and what is composed or built.
struct Checked {
  std::size_t compositions = 0;
  std::size_t compositions_rendered = 0;
  std::size_t objects = 0;
  std::size_t objects_with_schema = 0;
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
  std::optional<Checked> checked;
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
