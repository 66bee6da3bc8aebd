#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "analysis/render_tree.h"
#include "doc/path.h"
#include "doc/trace.h"

namespace crosscheck::checks::history {

/// One reconcile of one XR, run again with a trace.
struct Pass {
  const analysis::RenderTree* tree = nullptr;
  /// Among the tree's reconciles.
  std::size_t index = 0;
  /// `Kind/name` of this XR and of those that it lies in, outermost first.
  std::vector<std::string> lineage;
  /// The origins of its values are events.
  compose::RenderResult result;
  /// The resources that it was given, with such origins too.
  std::vector<doc::Value> observed;
  /// Its events.
  std::size_t first_event = 0;
  std::size_t end_event = 0;
  std::vector<const Pass*> nested;

  /// The same without a trace, for its findings.
  const compose::Reconcile& plain() const { return tree->life.reconciles[index]; }
};

/// `Kind/name`.
std::string label_of(const doc::Value& object);

/// The life of an XR and of those nested in it, with the history of every value. What one reconcile observes leads back
/// to the reconcile before, and a nested XR's fields to the render that composed it.
class Replay {
 public:
  /// What to do with an XR whose first reconcile fails.
  enum class Failures : std::uint8_t { kLeftOut, kTraced };

  /// `tree` must outlive this. `reconcile` counts from 1, and is 0 for the settled state. Throws
  /// `Error` if a traced render differs from the tree's, since its history would be of something else.
  Replay(const analysis::Analysis& analysis, const analysis::RenderTree& tree, std::int64_t reconcile = 0,
         Failures failures = Failures::kLeftOut);

  const Sources& sources() const { return analysis_.sources(); }
  const doc::Trace& trace() const { return trace_; }
  /// The reconcile that was asked for, of each XR that exists by then. The outermost comes first.
  const std::deque<Pass>& passes() const { return passes_; }
  /// The nested XRs that have no render.
  const std::vector<const analysis::RenderTree*>& unrendered() const { return unrendered_; }

  /// Whether the value is a secret, or was made from one.
  bool is_secret(Origin event) const { return trace_.find(event) != nullptr && secret_[event.offset]; }
  /// Whether it is one by its own name.
  bool is_named_secret(Origin event) const;

  /// Of the entries that the pass wrote, the one that fits and is nearest in time to the event `near`. Empty if none.
  Origin nearest_entry(const Pass& pass, Origin near, const std::function<bool(const doc::Event&)>& fits) const;

 private:
  using Describe = std::function<doc::Event(const doc::Path&, const doc::Value&)>;

  const Pass* follow(const analysis::RenderTree& tree, const doc::Value& as_composed, std::vector<std::string> lineage);
  Pass run(const analysis::RenderTree& tree, std::size_t index, const doc::Value& as_composed, const Pass* before);
  doc::Value labelled(const doc::Value& object, const Describe& describe);
  doc::Value labelled_xr(const Pass& pass, const doc::Value& as_composed, const Pass* before);
  doc::Value labelled_observed(const doc::Value& object, const Pass* before);
  doc::Value labelled_required(const doc::Value& object);
  void find_secrets();

  const analysis::Analysis& analysis_;
  std::int64_t reconcile_;
  Failures failures_;
  doc::Trace trace_;
  std::deque<Pass> passes_;
  std::vector<const analysis::RenderTree*> unrendered_;
  std::set<std::uint32_t> secret_inputs_;
  std::vector<bool> secret_;
};

/// Whether the field lies under a secret's name, in a Secret's data, or beside a variable's name that is secret.
bool is_secret_field(const doc::Value& object, const doc::Path& path);

}  // namespace crosscheck::checks::history
