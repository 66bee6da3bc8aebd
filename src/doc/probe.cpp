#include "doc/probe.h"

#include <utility>

namespace crosscheck::doc {
namespace {

/// A loop may run for much longer than anyone would read.
constexpr std::size_t kMostSightings = 2000;

thread_local Probe* current_probe = nullptr;

}  // namespace

Probe::Probe(const Sources& sources, Origin start, std::size_t links)
    : sources_(sources), start_(start), links_(links), outer_(std::exchange(current_probe, this)) {}

Probe::~Probe() { current_probe = outer_; }

Probe* Probe::current() { return current_probe; }

bool Probe::watches(Origin start, std::size_t links) {
  return links == links_ && sightings_.size() < kMostSightings && sources_.outermost(start) == start_;
}

void Probe::note(const Trace& trace, std::optional<Value> value, Origin event) {
  sightings_.push_back({std::move(value), event, trace.size()});
}

}  // namespace crosscheck::doc
