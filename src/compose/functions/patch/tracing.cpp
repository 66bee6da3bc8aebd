#include "compose/functions/patch/tracing.h"

#include <fmt/core.h>

#include "compose/functions/patch/patches.h"
#include "doc/path.h"

namespace crosscheck::compose {
namespace {

using doc::Value;

void add_leaf_events(doc::Trace& trace, const Value& root, std::vector<Origin>& events) {
  doc::for_each_value(root, [&](const doc::Path& /*path*/, const Value& value) {
    if (value.empty()) events.push_back(trace.event_for(value.origin(), value));
  });
}

/// Each part that was copied comes from where it was. The others come from what `event` does.
Value with_event(doc::Trace& trace, Value value, const doc::Event& event) {
  for (std::size_t i = 0; i < value.size(); ++i) {
    Value& child = value.is_list() ? value.mutable_items()[i] : value.mutable_value_at(i);
    child = with_event(trace, std::move(child), event);
  }
  doc::Event own = event;
  own.result = value;
  if (value.origin()) own.from = {trace.event_for(value.origin(), value)};
  value.set_origin(trace.add(std::move(own)));
  return value;
}

}  // namespace

Value traced_combination(doc::Trace& trace, const Value& format, const doc::List& variables, const Value& result) {
  doc::Event event{.kind = doc::Event::Kind::kTransform, .place = format.place(), .name = "combine"};
  for (const Value& variable : variables) add_leaf_events(trace, variable, event.from);
  add_leaf_events(trace, format, event.from);
  return with_event(trace, result, event);
}

Value traced_transform(doc::Trace& trace, const Value& transform, const Value& input, const Value& result) {
  const std::string& type = transform["type"].str();
  doc::Event event{.kind = doc::Event::Kind::kTransform, .place = transform.place(), .name = type};
  // A value that has an origin was picked from the transform, unless it is the input itself.
  const bool is_picked = result.origin() && result.origin() != input.origin();
  add_leaf_events(trace, input, is_picked || type == "map" ? event.because : event.from);
  for (const Value& setting : {transform["string"]["fmt"], transform["math"]["multiply"]}) {
    if (!setting.is_null()) add_leaf_events(trace, setting, event.from);
  }
  return with_event(trace, result, event);
}

Value traced_patch(doc::Trace& trace, const Value& patch, const Value& result) {
  const std::string& source = patch["fromFieldPath"].str();
  return with_event(trace, result,
                    {.kind = doc::Event::Kind::kPatch,
                     .place = patch.place(),
                     .name = source.empty() ? fmt::format("writes `{}`", patch_target(patch))
                                            : fmt::format("copies `{}` to `{}`", source, patch_target(patch))});
}

}  // namespace crosscheck::compose
