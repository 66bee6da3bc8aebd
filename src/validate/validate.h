#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/options.h"
#include "base/shard.h"
#include "report/ledger.h"
#include "workspace/scope.h"

namespace crosscheck::validate {

/// One part of a run, and what `merge` compares to know that its parts are of one.
struct ShardRun {
  Shard shard;
  std::string program;  ///< Its version.
  /// The value of each flag that can change the result.
  std::map<std::string, std::string> flags;
};

struct Run {
  /// Rewrite the files that are not formatted, then check them.
  bool fix = false;
  std::filesystem::path snapshots;  ///< Their folder; empty for none.
  bool update_snapshots = false;
  /// A folder for the XRs that are made up; empty for none.
  std::filesystem::path save_examples;
  /// Run the shell hooks of xprin suites.
  bool allow_hooks = false;
  /// A git revision. Only what the changes since then can affect is reported.
  std::string changed_since;
  std::optional<ShardRun> shard;
};

/// `crosscheck validate`. Throws `Error` if there is nothing to check, or for a bad option or configuration.
report::Report validate(Sources& sources, const workspace::Request& request, const analysis::Options& options,
                        const Run& run = {}, report::Terms terms = {});

/// What `merge` may decide otherwise than its shards did.
struct MergeTerms {
  std::optional<report::Severity> fail_on;
  bool allow_unchecked = false;
  std::optional<report::Baseline> baseline;
};

/// `crosscheck merge`: the report of the run whose shards wrote these JSON reports. Throws `Error` unless they are
/// each shard, once, of one run of this `program` version.
report::Report merge(Sources& sources, const std::vector<std::filesystem::path>& reports, std::string_view program,
                     MergeTerms given);

}  // namespace crosscheck::validate
