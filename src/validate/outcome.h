#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kcl/engine.h"
#include "policy/score.h"
#include "report/report.h"
#include "workspace/workspace.h"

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
};

/// What one piece of work found. Pieces run in parallel and are judged in order.
struct Work {
  std::vector<Outcome> outcomes;
  /// The row for an example. Its score is that of the first policy outcome.
  std::optional<report::Target> target;
  std::set<kcl::Version> kcl_versions;
  /// The branches of the KCL that its renders ran.
  std::vector<std::pair<kcl::Version, kcl::Branch>> branches;
  /// The modules and compositions that ran in a render.
  std::set<std::filesystem::path> rendered_modules;
  std::set<const workspace::Document*> rendered_compositions;
  /// `apiVersion Kind` for each object that has no schema.
  std::vector<std::string> without_schema;

  void add(Check check, report::Findings findings = {}) { outcomes.push_back({check, true, std::move(findings)}); }
  void add_unchecked(Check check, report::Findings findings = {}) {
    outcomes.push_back({check, false, std::move(findings)});
  }
};

}  // namespace crosscheck::validate
