#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/analysis.h"
#include "checks/reads/step_reads.h"

namespace crosscheck::checks {

/// How many times a render is fed back as observed state.
inline constexpr int kMaxObservedRounds = 4;

/// What the cluster holds of the composed resources, from the simplest to explain.
enum class Observed : std::uint8_t {
  kAbsent,
  kCreated,  ///< All exist, and none has a status yet.
  kHealthy,
  kPartial,  ///< Each is in one of the states above.
};

std::string_view to_string(Observed observed);

struct Case {
  doc::Value xr;
  Observed observed = Observed::kAbsent;
  std::uint64_t mix = 0;  ///< Decides the state of each resource for `kPartial`.
};

enum class FaultKind : std::uint8_t {
  kRender,
  kDuplicate,
  kSchema,
  kPolicy,
  kRequested,  ///< A policy error in a value that the XR supplied.
  kRejection,  ///< A failed `assert`.
  kReconcile,  ///< Of applying the render, of readiness, or of what the code reads.
};

struct Fault {
  FaultKind kind = FaultKind::kRender;
  /// The same for every XR that shows this fault.
  std::string identity;
  report::Finding finding;
  /// The observed resources of the render that showed it.
  doc::List observed;
};

struct Trial {
  /// Of the first render, with nothing observed.
  compose::RenderResult first;
  std::vector<Fault> faults;
  std::vector<kcl::Branch> coverage;
  /// Why some of it was not checked.
  report::Findings unchecked;
  /// Kinds that have no schema.
  std::vector<std::string> without_schema;
};

/// Renders XRs with one composition and checks the result. Safe to share between threads.
class Bench {
 public:
  /// `model` chooses the functions and the environment that every XR is rendered with.
  Bench(const analysis::Analysis& analysis, const workspace::Document& model, const workspace::Document& composition,
        const schema::Xrd& xrd);

  /// What the API server would say to `xr`.
  schema::Verdict admit(const doc::Value& xr) const;

  /// With `only`, checks that cannot find that kind of fault are left out.
  Trial run(const Case& tried, std::optional<FaultKind> only = {}) const;

 private:
  void check_render(const compose::RenderResult& result, std::optional<FaultKind> only, Trial& trial) const;
  void check_schema(const doc::Value& object, schema::CheckOptions options, const compose::RenderResult& result,
                    Trial& trial) const;
  void check_schemas(const compose::RenderResult& result, Trial& trial) const;
  void check_as_an_example(const doc::Value& xr, Trial& trial) const;
  void check_no_values(const compose::RenderResult& first, Trial& trial) const;
  void check_policies(const compose::RenderResult& result, Trial& trial) const;
  report::Findings unwaived_errors(report::Findings findings) const;
  void add_fault(FaultKind kind, report::Finding finding, const compose::RenderResult& result, Trial& trial) const;

  const analysis::Analysis& analysis_;
  report::Ledger ledger_;
  const schema::Xrd& xrd_;
  const workspace::Document& composition_;
  ReadIndex reads_;
  std::string example_;
  compose::RenderInput input_;
  /// The origin of every value of a generated XR, by which we know it in the output.
  FileId xr_file_;
};

}  // namespace crosscheck::checks
