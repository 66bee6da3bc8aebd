#pragma once

#include <set>
#include <vector>

#include "why/answer.h"
#include "why/history.h"

namespace crosscheck::why {

/// How many hops one reason may have, and how many may follow one another.
inline constexpr std::size_t kMaxHops = 2000;
inline constexpr std::size_t kMaxHopDepth = 200;

/// Turns events into hops. It tells the causes of each event once.
class Chain {
 public:
  Chain(const Replay& replay, const Pass& pass) : replay_(replay), trace_(replay.trace()), pass_(pass) {}

  /// The history of the leaf at `path`, with the hops by which the lists and maps around it came there.
  Hop of_field(const doc::Value& object, const doc::Path& path, const compose::StepReport* writer);
  Hop of_event(Origin event) { return hop_for(event, {}, false, 0); }
  /// The conditions, loops and keys that chose a list or map.
  std::vector<Hop> of_choosers(Origin collection);

 private:
  Hop hop_for(Origin origin, const doc::Glimpse& value, bool is_secret, std::size_t depth);
  Hop bare_hop(const doc::Event& event) const;
  void add_causes(const std::vector<Origin>& causes, std::vector<Hop>& hops, std::size_t depth);
  void pass_over(const std::vector<Origin>& causes);

  const Replay& replay_;
  const doc::Trace& trace_;
  const Pass& pass_;
  /// The events whose causes have been given, and those that have been given as a `because`.
  std::set<std::uint32_t> told_;
  std::set<std::uint32_t> blamed_;
  std::size_t hops_ = 0;
};

/// The places where a list or map, and those that it was built on, are written. The first is the latest.
std::vector<Origin> literals_of(const doc::Trace& trace, Origin collection);

/// Whether each chain of values in it ends at a place that accounts for it.
bool is_accounted_for(const Hop& hop);

}  // namespace crosscheck::why
