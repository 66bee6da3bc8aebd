#pragma once

#include <map>
#include <optional>
#include <string>

#include "analysis/composed.h"
#include "base/once_cache.h"
#include "checks/testing/test_result.h"

namespace crosscheck::checks {

/// What a test puts into the cluster besides the XR.
struct Scenery {
  /// Wins over every EnvironmentConfig.
  doc::Value environment;
  doc::List required;
  doc::Value context;
};

/// What a composed XR comes to with one composition.
struct NestedRender {
  compose::RenderResult settled;
  analysis::Composed composed;
  report::Findings schema_errors;
};
/// Tests that differ in one field mostly compose the same XRs, so they can share these.
using NestedRenders = OnceCache<NestedRender>;

/// One XR in a cluster that a test plays: it is created, reconciled and updated, and remembers what it composed.
class Rehearsal {
 public:
  /// A fault that ends the life goes to `test`.
  Rehearsal(const analysis::Analysis& analysis, TestResult& test, bool record_coverage, const NestedRenders& nested)
      : analysis_(analysis), test_(test), record_coverage_(record_coverage), nested_(nested) {}

  /// Call it before anything is played, if `schema_errors` will be asked for.
  void watch_schemas() { watches_schemas_ = true; }

  /// Creates or updates the XR, for `composition` or else for the one that it selects. Returns what the API server
  /// refuses in it, and then changes nothing. Throws `Error` unless one composition fits.
  report::Findings apply(const workspace::Document& xr, const workspace::Document* composition, const Scenery& scenery);

  /// Changes what the cluster holds. An object without a composition key or a name is laid over the composed resource
  /// that it describes. Throws `Error` if there is none.
  void observe(const doc::List& objects);

  /// One reconcile. What it composes then exists, with no status yet.
  void reconcile();
  /// Reconciles until every resource is healthy and nothing new appears, and renders the XRs among them.
  void settle();

  /// Of the last `reconcile` or `settle`. Nothing else counts unless it rendered.
  const compose::RenderResult& result() const;
  /// The same reconciles, with those of nested XRs, for `why`. There must have been one.
  analysis::RenderTree tree() const;
  /// A function turned the XR down on purpose. A crash, or an object that is missing, is no refusal.
  bool is_refused() const;
  bool reads_other_objects() const;
  /// The XR with its spec and its status.
  doc::Value xr() const;
  /// By key, with those of nested XRs.
  const analysis::Composed& composed() const { return composed_; }
  doc::List resources() const;
  /// The existing resources that it deleted, replaced or changed where they are immutable.
  report::Findings losses() const;
  /// The errors that `validate` would find, and that no waiver accepts. A missing schema leaves the test unchecked.
  report::Findings faults() const;
  /// Those of them that a schema at hand finds in the last `reconcile` or `settle`. It renders nothing again.
  report::Findings schema_errors() const;

 private:
  analysis::RenderTree outer_tree() const;
  analysis::Supplier scenery_supplier() const;
  compose::RenderInput next_input() const;
  void add_scenery(const Scenery& scenery);
  void take(compose::ReadinessReport life, bool is_settled);
  void add_nested(const compose::ComposedResource& resource);

  const analysis::Analysis& analysis_;
  TestResult& test_;
  bool record_coverage_;
  bool watches_schemas_ = false;
  const NestedRenders& nested_;
  std::optional<workspace::Document> applied_;
  const workspace::Document* composition_ = nullptr;
  compose::RenderInput input_;
  /// What the cluster holds, by composition key.
  std::map<std::string, doc::Value> existing_;
  /// What the reconcile before the last asked for.
  std::vector<compose::ComposedResource> before_;
  /// What the last `reconcile` or `settle` began with, and what it did.
  compose::RenderInput played_;
  compose::ReadinessReport life_;
  bool is_settled_ = false;
  analysis::Composed composed_;
  report::Findings nested_schema_errors_;
};

}  // namespace crosscheck::checks
