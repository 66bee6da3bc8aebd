#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analysis/analysis.h"

namespace crosscheck::analysis {

/// How many XRs may be rendered inside one example, and how deep.
inline constexpr std::size_t kMaxNestedRenders = 1000;
inline constexpr std::size_t kMaxNestingDepth = 10;

/// The life of one XR with one composition, and that of the XRs which it composes. Checks, snapshots and diffs are
/// functions of it.
struct RenderTree {
  workspace::Document xr;
  /// Its composition key in the XR that composes it; empty for the outermost.
  std::string key;
  /// Null if it was not rendered, and `problem` then says why.
  const workspace::Document* composition = nullptr;
  std::optional<report::Finding> problem;
  /// The choices between EnvironmentConfigs that were made for it.
  report::Findings notes;
  /// What the first reconcile was given, for checks that play others.
  compose::RenderInput input;
  /// Each reconcile until it settles, with the state after each step, and how each resource becomes ready.
  compose::ReadinessReport life;
  bool reads_clock_or_chance = false;
  /// In the order of their keys. An XR that several compositions fit has one for each.
  std::vector<RenderTree> nested;

  bool has_rendered() const {
    return composition != nullptr && life.first().status == compose::RenderStatus::kRendered;
  }
};

/// What only the checks of `validate` need, and takes time.
enum class Detail { kResources, kCoverageAndReplays };

/// Given the first render of an XR, it may add objects to the input. It returns whether to render again.
using Supplier = std::function<bool(const workspace::Document& composition, const compose::RenderResult& first,
                                    compose::RenderInput& input)>;

RenderTree render_tree(const Analysis& analysis, const workspace::Target& target, Detail detail,
                       const Supplier& supplier = {});

}  // namespace crosscheck::analysis
