#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kcl/engine.h"
#include "policy/criteria.h"
#include "policy/score.h"
#include "report/report.h"

namespace crosscheck::validate {

/// What an outcome counts towards. `kPolicy` becomes a criterion for each tool.
enum class Check : std::uint8_t {
  kFormat,
  kRun,
  kRender,
  kPolicy,
  kDuplicates,
  kSchema,
  kTests,
  kCode,
  kReadiness,
  kPins,
  kDelivery,
  kFiles,
  kSnapshots,
  kExplore,
  kNone
};

/// One check of one thing: a file, a module, an object or a render. Whether it failed is known only
/// after waivers.
struct Outcome {
  Check check = Check::kNone;
  bool checked = true;
  report::Findings findings;
  /// For `kPolicy`.
  std::optional<policy::PolarisResults> polaris;
  /// It failed whatever is waived: a render that gave nothing.
  bool failed = false;
  /// It counts as a pass if any job shows this fact.
  std::string passes_if;
};

/// What one piece of work found. Pieces run in parallel and are judged in order.
struct Work {
  std::vector<Outcome> outcomes;
  /// The row for an example. Its score is that of the first policy outcome.
  std::optional<report::Target> target;
  std::set<kcl::Version> kcl_versions;
  /// `apiVersion Kind` for each object that has no schema.
  std::vector<std::string> without_schema;
  /// It is dropped if any job shows this fact.
  std::string unless;
  /// Of its findings, only those count that no earlier work has.
  bool only_new = false;
  /// Its place among the jobs of the whole run.
  std::size_t position = 0;

  /// The facts that it shows, and the branches of the KCL that its renders ran. `gather` moves them into the evidence.
  std::set<std::string> shows;
  std::vector<std::pair<kcl::Version, kcl::Branch>> branches;

  void add(Check check, report::Findings findings = {}) { outcomes.push_back({check, true, std::move(findings)}); }
  void add_unchecked(Check check, report::Findings findings = {}) {
    outcomes.push_back({check, false, std::move(findings)});
  }
};

/// What a run, or a shard of one, has found. It is plain data, and all that the verdict needs.
///
/// Whatever one job's result depends on in another's goes through a fact: a text, the same in every shard, such as
/// "this composition was rendered". So the evidence of a run is the union of its shards'.
struct Evidence {
  /// In order of position. Waivers have been applied.
  std::vector<Work> works;
  std::set<std::string> facts;

  /// The rest is the same in every shard. `plan` is a digest of all the jobs, and empty if there is nothing to check.
  std::string plan;
  policy::Gates gates;
  std::vector<std::string> remarks;
  doc::Value skipped;
};

}  // namespace crosscheck::validate
