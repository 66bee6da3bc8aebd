#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kcl/engine.h"
#include "policy/score.h"
#include "report/report.h"

namespace crosscheck::checks {

/// Something that was not checked, by the names under which a team can accept that.
struct Unseen {
  std::string kind;  ///< `GROUP/Kind`, for an object with no schema.
  std::string step;
  std::string composition;
  /// That of the finding which reports it.
  Origin origin;
};

/// One check of one thing: a file, a module, an object or a render. Whether it failed is known only
/// after waivers.
struct Outcome {
  report::CriterionId criterion = report::CriterionId::kNone;
  bool checked = true;
  report::Findings findings;
  /// For `kPolicy`.
  std::optional<policy::PolarisResults> polaris;
  /// It failed whatever is waived: a render that gave nothing.
  bool failed = false;
  /// It counts as a pass if any job shows this fact.
  std::string passes_if;
  /// If it is not checked: for want of what. With none, its findings' places say.
  std::vector<Unseen> unseen;
  /// It is not checked, and crosscheck.yaml accepts that.
  bool is_accepted = false;
  /// A test of which only a live cluster can check the rest.
  bool is_skipped = false;
  /// Its errors may be only the result of an XR that the cluster would have refused.
  bool rests_on_input = false;
};

/// An XR's hold on an object that it composes by name. It is a fault only if another XR, in any job, has one too.
struct Claim {
  std::string object;
  /// The XR that would control it, and the outermost XR around that.
  std::string owner;
  std::string example;
  /// What to report then. So far its message only names the object.
  report::Finding finding;
};

/// What one piece of work found. Pieces run in parallel and are judged in order.
struct Work {
  std::vector<Outcome> outcomes;
  /// The row for an example. Its score is that of the first policy outcome.
  std::optional<report::Target> target;
  std::set<kcl::Version> kcl_versions;
  /// The API version and the kind of each object that has no schema. See `add_without_schema`.
  std::vector<std::pair<std::string, std::string>> without_schema;
  /// How many examples and composed or built objects had one.
  std::size_t with_schema = 0;
  /// For each composition that it tried, by its fact, whether it rendered.
  std::map<std::string, bool> compositions;
  /// How many of its example's resources become ready in each way.
  std::map<std::string, int> ways_to_ready;
  std::vector<Claim> claims;
  /// It is dropped if any job shows this fact.
  std::string unless;
  /// Of its findings, only those count that no earlier work has.
  bool only_new = false;
  /// Nothing that it read has changed, so it counts only if a change took away a fact that it depends on.
  bool is_unaffected = false;
  /// Its place among the jobs of the whole run.
  std::size_t position = 0;

  /// The facts that it shows, and the branches of the KCL that its renders ran. `gather` moves them into the evidence.
  std::set<std::string> shows;
  std::vector<std::pair<kcl::Version, kcl::Branch>> branches;

  void add(report::CriterionId criterion, report::Findings findings = {}) {
    outcomes.push_back({criterion, true, std::move(findings)});
  }
  void add_unchecked(report::CriterionId criterion, report::Findings findings = {}) {
    outcomes.push_back({criterion, false, std::move(findings)});
  }
};

}  // namespace crosscheck::checks
