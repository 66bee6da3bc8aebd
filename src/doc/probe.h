#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "base/source.h"
#include "doc/trace.h"
#include "doc/value.h"

namespace crosscheck::doc {

/// How many parts of one value an engine need copy for a probe.
inline constexpr std::size_t kMaxProbedParts = 400;

/// Keeps the values that one expression takes in the traced runs of this thread, for as long as it lives.
class Probe {
 public:
  struct Sighting {
    /// Nothing if it was undefined. The origins in it are events.
    std::optional<Value> value;
    Origin event;
    /// How many events the trace had by then.
    std::size_t moment = 0;
  };

  /// The expression starts at `start`, in an outermost file. `links` tells those that start together apart: it counts
  /// the fields, subscripts, calls and operators that follow the first operand, so `a.b + c` has two.
  Probe(const Sources& sources, Origin start, std::size_t links);
  ~Probe();
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;

  static Probe* current();

  bool watches(Origin start, std::size_t links);
  void note(const Trace& trace, std::optional<Value> value, Origin event);

  const std::vector<Sighting>& sightings() const { return sightings_; }

 private:
  const Sources& sources_;
  Origin start_;
  std::size_t links_;
  Probe* outer_;
  std::vector<Sighting> sightings_;
};

}  // namespace crosscheck::doc
