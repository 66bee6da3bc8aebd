#include <algorithm>

#include "why/obstacles.h"

namespace crosscheck::why {

Decisions::Decisions(const doc::Trace& trace, const Pass& pass) : trace_(trace) {
  using Kind = doc::Event::Kind;
  // A step that asks for resources runs again once it has them, and only that run counts.
  std::string later_run;
  std::vector<Origin> run;
  for (std::size_t i = pass.end_event; i-- > pass.first_event;) {
    const Origin origin = trace.origin_at(i);
    const doc::Event& event = *trace.find(origin);
    if (event.kind == Kind::kSkippedPatch) decisions_[{event.place.file, event.place.offset}].push_back(origin);
    if (event.kind == Kind::kCondition || event.kind == Kind::kLoop) run.push_back(origin);
    if (event.kind == Kind::kEntry && event.result.value.is_null())
      entries_.try_emplace({event.place.file, event.place.offset}, origin);
    if (event.kind != Kind::kRun) continue;
    if (event.name == later_run) run.clear();
    for (const Origin made : run) decisions_[{trace.place_of(made).file, trace.place_of(made).offset}].push_back(made);
    run.clear();
    later_run = event.name;
  }
}

Origin Decisions::against(Origin place, bool wanted) const {
  const auto found = decisions_.find({place.file, place.offset});
  if (found == decisions_.end()) return {};
  const auto allows = [&](Origin made) { return trace_.find(made)->held() == wanted; };
  return std::any_of(found->second.begin(), found->second.end(), allows) ? Origin{} : found->second.back();
}

std::vector<Origin> Decisions::sometimes_against(Origin place, bool wanted) const {
  const auto found = decisions_.find({place.file, place.offset});
  if (found == decisions_.end() || against(place, wanted)) return {};
  std::vector<Origin> events(found->second.rbegin(), found->second.rend());
  std::erase_if(events, [&](Origin made) { return trace_.find(made)->held() == wanted; });
  return events;
}

Origin Decisions::left_empty(Origin place) const {
  const auto found = entries_.find({place.file, place.offset});
  return found == entries_.end() ? Origin{} : found->second;
}

}  // namespace crosscheck::why
