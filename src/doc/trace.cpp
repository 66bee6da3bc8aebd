#include "doc/trace.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace crosscheck::doc {
namespace {

thread_local Trace* recording_trace = nullptr;

}  // namespace

Glimpse::Glimpse(const Value& whole)
    : value(whole.is_list()  ? Value::list()
            : whole.is_map() ? Value::map()
                             : whole),
      size(whole.size()),
      is_absent(false) {}

Glimpse Glimpse::of_list(std::size_t size) {
  Glimpse glimpse(Value::list());
  glimpse.size = size;
  return glimpse;
}

Glimpse Glimpse::of_map(std::size_t size) {
  Glimpse glimpse(Value::map());
  glimpse.size = size;
  return glimpse;
}

Trace::Recording::Recording(Trace& trace) : outer_(std::exchange(recording_trace, &trace)) {}

Trace::Recording::~Recording() { recording_trace = outer_; }

Trace* Trace::current() { return recording_trace; }

Origin Trace::add(Event event) {
  std::erase(event.from, Origin{});
  std::erase(event.because, Origin{});
  event.place = place_of(event.place);
  bytes_ += sizeof(Event) + event.name.size() + event.result.value.str().size() +
            (event.from.size() + event.because.size()) * sizeof(Origin);
  if (is_full()) throw Error(fmt::format("the trace is larger than the limit of {} MiB", kMaxTraceBytes >> 20U));
  events_.push_back(std::move(event));
  return origin_at(events_.size() - 1);
}

Origin Trace::place_of(Origin origin) const {
  const Event* event = find(origin);
  return event == nullptr ? origin : event->place;
}

Origin Trace::event_for(Origin origin, const Glimpse& value) {
  if (!origin || find(origin) != nullptr) return origin;
  const bool is_collection = value.value.is_list() || value.value.is_map();
  return add(
      {.kind = is_collection ? Event::Kind::kCollection : Event::Kind::kLiteral, .place = origin, .result = value});
}

bool Trace::is_constant(Origin origin) const {
  const Event* event = find(origin);
  return event == nullptr || event->kind == Event::Kind::kLiteral;
}

std::vector<Origin> Trace::choosers_of(Origin collection) const {
  std::vector<Origin> choosers;
  for (const Event* event = find(collection); event != nullptr;) {
    for (const Origin cause : event->because) {
      if (std::find(choosers.begin(), choosers.end(), cause) == choosers.end()) choosers.push_back(cause);
    }
    event = event->passes_on() && !event->from.empty() ? find(event->from.front()) : nullptr;
  }
  return choosers;
}

}  // namespace crosscheck::doc
