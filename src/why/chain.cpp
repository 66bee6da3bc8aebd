#include "why/chain.h"

#include <fmt/core.h>

#include <algorithm>

#include "checks/one_example.h"

namespace crosscheck::why {
namespace {

using EventKind = doc::Event::Kind;

bool is_guard(const doc::Event& event) { return event.kind == EventKind::kCondition || event.kind == EventKind::kLoop; }

std::string computation_text(const std::string& name) {
  if (name.empty() || name == "${...}") return "a text is put together";
  return fmt::format("`{}` computes it", name);
}

/// The hop's kind, and what it says.
std::pair<const char*, std::string> wording_of(const doc::Event& event) {
  const std::string& name = event.name;
  switch (event.kind) {
    case EventKind::kCollection:
      return {"collection", event.result.value.is_list() ? "a list is made" : "a map is made"};
    case EventKind::kAbsent:
      return {"absent", name.empty() ? "it is absent" : fmt::format("`{}` is absent", name)};
    case EventKind::kSupplied:
      return {"request", fmt::format("the function is given `{}`, which no file holds", name)};
    case EventKind::kXr:
      return {"xr", name};
    case EventKind::kDefault:
      return {"default", name};
    case EventKind::kEnvironment:
      return {"environment", name};
    case EventKind::kRequired:
      return {"required", name};
    case EventKind::kObserved:
      return {"observed", name};
    case EventKind::kCrossplane:
      return {"crossplane", name};
    case EventKind::kComputation:
      return {"computation", computation_text(name)};
    case EventKind::kKey:
      return {"key", "the loop's key or position"};
    case EventKind::kTransform:
      return {"transform", name == "combine" ? "fields are combined" : fmt::format("a {} transform gives it", name)};
    case EventKind::kAction:
      return {"action", "an action prints it"};
    case EventKind::kPatch:
      return {"patch", "a patch " + name};
    case EventKind::kAssignment:
      return {"assignment", fmt::format("`{}` is assigned", name)};
    case EventKind::kEntry:
      return {"entry", fmt::format("`{}` is set", name)};
    case EventKind::kCall:
      return {"call", name.empty() ? "a lambda returns it" : fmt::format("`{}` returns it", name)};
    case EventKind::kChoice:
      return {"choice", fmt::format("`{}` picks it", name)};
    case EventKind::kLookup:
      return {"lookup", name.empty() ? "it is looked up" : fmt::format("`{}` is looked up", name)};
    case EventKind::kRead:
      return {"read", fmt::format("`{}`", name)};
    case EventKind::kCondition:
      return {"condition", event.held() ? "this condition is true" : "this condition is false"};
    case EventKind::kFallback:
      return {"condition", event.held() ? "the first operand is true" : "the first operand is false or empty"};
    case EventKind::kLoop:
      return {"loop", event.held() ? "this loop runs" : "this loop has nothing to run over"};
    case EventKind::kSkippedPatch:
      return {"skipped", "this patch is skipped: " + name};
    default:
      return {"literal", "a literal"};
  }
}

}  // namespace

std::vector<Origin> literals_of(const doc::Trace& trace, Origin collection) {
  std::vector<Origin> places;
  while (collection) {
    const doc::Event* event = trace.find(collection);
    if (event == nullptr || event->kind == EventKind::kCollection) places.push_back(trace.place_of(collection));
    const bool goes_on = event != nullptr && (event->passes_on() || event->kind == EventKind::kCollection);
    collection = goes_on && !event->from.empty() ? event->from.front() : Origin{};
  }
  return places;
}

bool is_accounted_for(const Hop& hop) {
  return hop.place && hop.kind != "unknown" && std::all_of(hop.from.begin(), hop.from.end(), is_accounted_for);
}

Hop Chain::bare_hop(const doc::Event& event) const {
  auto [kind, says] = wording_of(event);
  Hop hop{.kind = kind, .place = event.place, .says = std::move(says), .value = event.result};
  if (event.kind == EventKind::kCondition || event.kind == EventKind::kFallback || event.kind == EventKind::kAbsent)
    hop.value = {};
  if (checks::is_made_up(replay_.sources(), event.place)) {
    hop.kind = "made-up";
    hop.says += ", which the repository lacks, so it was made up";
    hop.place = pass_.tree->composition->value.place();
  }
  // What a function gives without an origin is placed at its step.
  for (const compose::StepReport& step : pass_.result.steps) {
    if (step.origin != event.place || (hop.kind != "literal" && hop.kind != "collection")) continue;
    hop.kind = step.builtin == nullptr ? "unknown" : "function";
    hop.says = step.builtin == nullptr
                   ? fmt::format("`{}` returns it, and cannot be looked into", step.function)
                   : fmt::format("no file holds it: Crossplane gives it to {}, or that adds it", step.builtin->name);
  }
  return hop;
}

Hop Chain::hop_for(Origin origin, const doc::Glimpse& value, bool is_secret, std::size_t depth) {
  const doc::Event* event = trace_.find(origin);
  if (event == nullptr) {
    const bool is_collection = value.value.is_map() || value.value.is_list();
    Hop hop = bare_hop({is_collection ? EventKind::kCollection : EventKind::kLiteral, origin, "", value});
    hop.is_secret = is_secret;
    return hop;
  }
  if (depth > kMaxHopDepth || ++hops_ > kMaxHops)
    return {.kind = "unknown", .place = event->place, .says = "the chain goes on, past the limit of what is shown"};
  is_secret = is_secret || replay_.is_named_secret(origin);
  Hop hop;
  // Of `a.b.c` without `a.b`, only the latter is news.
  const doc::Event* earlier = event->from.empty() ? nullptr : trace_.find(event->from.front());
  const bool is_echo = event->kind == EventKind::kAbsent && earlier != nullptr && earlier->kind == EventKind::kAbsent;
  if (is_echo || (event->kind == EventKind::kItem && !event->from.empty())) {
    hop = hop_for(event->from.front(), event->result, is_secret, depth + 1);
  } else {
    hop = bare_hop(*event);
    hop.is_secret = is_secret || replay_.is_secret(origin);
    hop.is_repeat = !event->from.empty() && !told_.insert(origin.offset).second;
    if (hop.is_repeat) return hop;
    for (const Origin source : event->from) hop.from.push_back(hop_for(source, event->result, is_secret, depth + 1));
    if (event->passes_on() && event->from.empty() && !event->result.is_absent)
      hop.from.push_back({.kind = "unknown", .place = event->place, .says = "where it came from is not known"});
  }
  if (!is_guard(*event)) add_causes(event->because, hop.because, depth);
  return hop;
}

void Chain::add_causes(const std::vector<Origin>& causes, std::vector<Hop>& hops, std::size_t depth) {
  for (Origin cause : causes) {
    // A condition was reached because of the ones around it.
    while (cause && hops_ <= kMaxHops) {
      const doc::Event* event = trace_.find(cause);
      if (event == nullptr || !blamed_.insert(cause.offset).second) break;
      hops.push_back(hop_for(cause, {}, false, depth + 1));
      cause = is_guard(*event) && !event->because.empty() ? event->because.front() : Origin{};
    }
  }
}

void Chain::pass_over(const std::vector<Origin>& causes) {
  for (const Origin cause : causes) {
    const doc::Event* event = trace_.find(cause);
    if (event != nullptr && is_guard(*event) && blamed_.insert(cause.offset).second) pass_over(event->because);
  }
}

std::vector<Hop> Chain::of_choosers(Origin collection) {
  std::vector<Hop> hops;
  add_causes(trace_.choosers_of(collection), hops, 0);
  return hops;
}

Hop Chain::of_field(const doc::Value& object, const doc::Path& path, const compose::StepReport* writer) {
  // These say why the resource is there at all, which is another question.
  pass_over(trace_.choosers_of(object.origin()));
  std::vector<const doc::Value*> way = {&object};
  for (const doc::PathSegment& segment : path)
    way.push_back(segment.index ? &way.back()->at(*segment.index) : &(*way.back())[segment.key]);
  const doc::Value& leaf = *way.back();
  const bool is_secret = is_secret_field(object, path);
  // What the function made by itself has no origin.
  const Origin origin = leaf.origin() || writer == nullptr ? leaf.origin() : writer->origin;
  Hop hop = hop_for(origin, leaf, is_secret, 0);

  const doc::Event* own = trace_.find(origin);
  bool has_code = own == nullptr || own->kind == EventKind::kEntry || own->kind == EventKind::kPatch ||
                  own->kind == EventKind::kAssignment || writer == nullptr;
  for (std::size_t depth = way.size() - 1; depth-- > 1;) {
    std::vector<const doc::Event*> carriers;
    const doc::Event* event = trace_.find(way[depth]->origin());
    for (; event != nullptr && event->passes_on();
         event = event->from.empty() ? nullptr : trace_.find(event->from.front())) {
      if (event->kind != EventKind::kItem) carriers.push_back(event);
    }
    const bool is_written_in_place = carriers.size() == 1 && event != nullptr && event->kind == EventKind::kCollection;
    if (is_written_in_place && has_code) carriers.clear();
    has_code = has_code || !carriers.empty();
    if (carriers.size() > kMaxHopDepth) carriers.resize(kMaxHopDepth);
    for (auto carrier = carriers.rbegin(); carrier != carriers.rend(); ++carrier) {
      Hop outer = bare_hop(**carrier);
      outer.value = hop.value;
      outer.is_secret = hop.is_secret;
      outer.from.push_back(std::move(hop));
      add_causes((*carrier)->because, outer.because, 0);
      hop = std::move(outer);
    }
    add_causes(trace_.choosers_of(way[depth]->origin()), hop.because, 0);
  }
  return hop;
}

}  // namespace crosscheck::why
