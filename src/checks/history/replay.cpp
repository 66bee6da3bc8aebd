#include "checks/history/replay.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "checks/history/additions.h"
#include "checks/one_example.h"
#include "compose/objects/metadata.h"
#include "doc/object.h"
#include "secrets/names.h"

namespace crosscheck::checks::history {
namespace {

using doc::Event;
using doc::Value;

/// The origin of the same value at the same path of `earlier`, or empty.
Origin same_in(const Value& earlier, const doc::Path& path, const Value& value) {
  const Value* found = value.empty() && earlier.is_map() ? doc::find_at(earlier, path) : nullptr;
  return found != nullptr && *found == value ? found->origin() : Origin{};
}

std::string part_called(std::string_view owner, const doc::Path& path) {
  return path.empty() ? std::string(owner) : fmt::format("`{}` of {}", doc::to_string(path), owner);
}

const Value& composed_as(const compose::RenderResult& result, std::string_view key) {
  static const Value kNone;
  for (const compose::ComposedResource& resource : result.resources) {
    if (resource.key == key) return resource.object;
  }
  return kNone;
}

/// What a field that a claim's XR is given was made from.
std::vector<Origin> sources_in_claim(doc::Trace& trace, const Value& claim, const doc::Path& path) {
  std::vector<doc::Path> fields;
  const std::string last = path.empty() ? "" : path.back().key;
  const bool is_reference = path.size() == 3 && path[1].key == "claimRef";
  if (path == doc::Path{"metadata", "name"} && claim["spec"]["resourceRef"].has("name")) {
    fields = {{"spec", "resourceRef", "name"}};
  } else if (path == doc::Path{"metadata", "name"}) {
    fields = {{"metadata", "name"}, {"metadata", "namespace"}};
  } else if (last == compose::kClaimNameLabel || last == compose::kClaimNamespaceLabel) {
    fields = {{"metadata", last.substr(last.find('-') + 1)}};
  } else if (is_reference) {
    fields = {claim.has(last) ? doc::Path{last} : doc::Path{"metadata", last}};
  }
  std::vector<Origin> sources;
  for (const doc::Path& field : fields) {
    if (const Value* value = doc::find_at(claim, field))
      sources.push_back(trace.add({Event::Kind::kXr, value->origin(), part_called("the claim", field), *value}));
  }
  return sources;
}

bool renders_alike(const compose::RenderResult& a, const compose::RenderResult& b) {
  return a.xr == b.xr && std::equal(a.resources.begin(), a.resources.end(), b.resources.begin(), b.resources.end(),
                                    [](const auto& x, const auto& y) { return x.object == y.object; });
}

}  // namespace

std::string label_of(const Value& object) {
  const std::string& name = doc::name_of(object);
  return fmt::format("{}/{}", doc::kind_of(object), name.empty() ? object["metadata"]["generateName"].str() : name);
}

bool is_secret_field(const Value& object, const doc::Path& path) {
  if (path.empty()) return false;
  const Value* holder = &object;
  for (const doc::PathSegment& segment : path) {
    const bool is_payload = doc::kind_of(*holder) == "Secret" && (segment.key == "data" || segment.key == "stringData");
    const bool is_variable = segment.key == "value" && secrets::is_secret_name((*holder)["name"].str());
    if (is_payload || is_variable || secrets::is_secret_name(segment.key)) return true;
    holder = segment.index ? &holder->at(*segment.index) : &(*holder)[segment.key];
  }
  return false;
}

Replay::Replay(const analysis::Analysis& analysis, const analysis::RenderTree& tree, std::int64_t reconcile,
               Failures failures)
    : analysis_(analysis), reconcile_(reconcile), failures_(failures), trace_(analysis.sources()) {
  reconcile_index(tree.life, reconcile);
  follow(tree, {}, {});
  find_secrets();
}

const Pass* Replay::follow(const analysis::RenderTree& tree, const Value& as_composed,
                           std::vector<std::string> lineage) {
  if (tree.composition == nullptr ||
      (failures_ == Failures::kLeftOut && tree.life.first().status == compose::RenderStatus::kFailed)) {
    unrendered_.push_back(&tree);
    return nullptr;
  }
  const std::size_t settled = reconcile_index(tree.life, 0);
  const std::size_t asked = reconcile_ == 0 ? settled : std::min(settled, static_cast<std::size_t>(reconcile_) - 1);
  Pass& shown = passes_.emplace_back();
  Pass latest;
  for (std::size_t index = 0; index <= settled; ++index) {
    latest = run(tree, index, as_composed, index == 0 ? nullptr : &latest);
    if (index == asked) shown = latest;
  }
  lineage.push_back(label_of(shown.result.input_xr));
  shown.lineage = lineage;
  for (const analysis::RenderTree& inner : tree.nested) {
    if (!composed_as(shown.result, inner.key).is_map()) continue;
    const Pass* pass = follow(inner, composed_as(latest.result, inner.key), lineage);
    if (pass != nullptr) shown.nested.push_back(pass);
  }
  return &shown;
}

Pass Replay::run(const analysis::RenderTree& tree, std::size_t index, const Value& as_composed, const Pass* before) {
  Pass pass{.tree = &tree, .index = index, .first_event = trace_.size()};
  compose::RenderInput input = tree.input;
  input.xr = labelled_xr(pass, as_composed, before);
  input.observed_resources.clear();
  for (const Value& object : pass.plain().observed)
    input.observed_resources.push_back(labelled_observed(object, before));
  for (Value& object : input.required_resources) object = labelled_required(object);
  input.find_replays = false;
  pass.observed = input.observed_resources;
  {
    const doc::Trace::Recording recording(trace_);
    pass.result = analysis_.renderer().render(input);
  }
  const compose::RenderResult& plain = pass.plain().result;
  const bool is_ours = std::all_of(plain.steps.begin(), plain.steps.end(),
                                   [](const compose::StepReport& step) { return step.builtin != nullptr; });
  if (pass.result.status != plain.status ||
      (is_ours && !tree.reads_clock_or_chance && !renders_alike(pass.result, plain))) {
    throw Error(fmt::format("cannot trace this render: {}",
                            pass.result.failure.empty() ? "it gives another result each time" : pass.result.failure),
                tree.xr.value.place());
  }
  pass.end_event = trace_.size();
  explain_additions(*this, trace_, pass);
  return pass;
}

Value Replay::labelled(const Value& object, const Describe& describe) {
  doc::Path path;
  const std::function<Value(Value, Origin)> label = [&](Value value, Origin around) {
    Event event = describe(path, value);
    if (!event.place)
      event.place = !value.empty() && value.slot() ? value.slot() : value.origin() ? value.origin() : around;
    event.result = value;
    const Origin place = event.place;
    for (std::size_t i = 0; i < value.size(); ++i) {
      path.push_back(value.is_list() ? doc::PathSegment(i) : doc::PathSegment(value.entries()[i].key));
      Value& child = value.is_list() ? value.mutable_items()[i] : value.mutable_value_at(i);
      child = label(std::move(child), place);
      path.pop_back();
    }
    // Code that loops over a map gets its keys, which have the origins of the slots.
    if (!path.empty() && !path.back().index) {
      value.set_slot(trace_.add(
          {event.kind, value.slot() ? value.slot() : place, "the key " + event.name, Value(path.back().key)}));
    }
    value.set_origin(trace_.add(std::move(event)));
    if (value.empty() && is_secret_field(object, path)) secret_inputs_.insert(value.origin().offset);
    return value;
  };
  return label(object, object.place());
}

Value Replay::labelled_xr(const Pass& pass, const Value& as_composed, const Pass* before) {
  const compose::RenderResult& plain = pass.plain().result;
  const Value& written = pass.tree->xr.value;
  std::set<std::pair<FileId, std::uint32_t>> in_xrd;
  doc::for_each_value(pass.tree->input.xrd, [&](const doc::Path& /*path*/, const Value& value) {
    if (value.origin()) in_xrd.emplace(value.origin().file, value.origin().offset);
  });
  const std::string owner = as_composed.is_map() ? "the nested XR " + label_of(written) : "the XR";
  Value xr = labelled(plain.input_xr, [&](const doc::Path& path, const Value& value) -> Event {
    const std::string name = part_called(owner, path);
    if (const Origin composed = same_in(as_composed, path, value))
      return {Event::Kind::kXr, composed, name, {}, {composed}};
    if (before != nullptr && !path.empty() && path.front().key == "status") {
      if (const Origin earlier = same_in(before->result.xr, path, value))
        return {Event::Kind::kXr, earlier, name + ", from the reconcile before", {}, {earlier}};
    }
    if (in_xrd.contains({value.origin().file, value.origin().offset}) && path != doc::Path{"kind"})
      return {Event::Kind::kDefault, {}, "the XRD's default for " + name};
    // What the XR of a claim is given may have the origin of the map that it was put in.
    const Value* own = doc::find_at(written, path);
    const bool is_added =
        written["kind"] != plain.input_xr["kind"] && path != doc::Path{"kind"} && (own == nullptr || *own != value);
    if ((value.origin() && !is_added) || !value.empty()) return {Event::Kind::kXr, {}, name};
    return {Event::Kind::kCrossplane,
            written.origin(),
            "Crossplane sets " + name,
            {},
            sources_in_claim(trace_, written, path)};
  });
  add_reconciler_fields(trace_, plain.observed_xr, xr);
  return xr;
}

Value Replay::labelled_observed(const Value& object, const Pass* before) {
  const Value earlier =
      before == nullptr
          ? Value()
          : composed_as(before->result, doc::annotations_of(object)[compose::kResourceNameAnnotation].str());
  const std::string owner = "the observed " + label_of(object);
  return labelled(object, [&](const doc::Path& path, const Value& value) -> Event {
    const std::string name = part_called(owner, path);
    if (const Origin composed = same_in(earlier, path, value))
      return {Event::Kind::kObserved, composed, name, {}, {composed}};
    if (value.origin() || !value.empty()) return {Event::Kind::kObserved, {}, name};
    return {Event::Kind::kObserved, object.origin(), name + ", as a healthy one is assumed to have it"};
  });
}

Value Replay::labelled_required(const Value& object) {
  const bool is_environment = doc::kind_of(object) == "EnvironmentConfig";
  return labelled(object, [&](const doc::Path& path, const Value& /*value*/) -> Event {
    return {
        is_environment ? Event::Kind::kEnvironment : Event::Kind::kRequired, {}, part_called(label_of(object), path)};
  });
}

bool Replay::is_named_secret(Origin origin) const {
  const Event* event = trace_.find(origin);
  if (event == nullptr) return false;
  const Value& value = event->result.value;
  const std::string name = to_lower_ascii(event->name);
  if (event->kind == Event::Kind::kSupplied || event->kind == Event::Kind::kComputation)
    return has_substring(name, "connectiondetails") || has_substring(name, "credential") ||
           (event->kind == Event::Kind::kSupplied && value.is_string() && !name.ends_with("namespace") &&
            !name.ends_with("ready"));
  if (!value.is_string() && !value.is_number()) return false;
  if (secret_inputs_.contains(origin.offset)) return true;
  const bool is_named = event->kind == Event::Kind::kAssignment || event->kind == Event::Kind::kEntry ||
                        event->kind == Event::Kind::kRead;
  return is_named && secrets::is_secret_name(std::string_view(event->name).substr(event->name.rfind('.') + 1));
}

void Replay::find_secrets() {
  // An event comes after all that it is from.
  secret_.resize(trace_.size());
  for (std::size_t i = 0; i < trace_.size(); ++i) {
    const Origin origin = trace_.origin_at(i);
    const std::vector<Origin>& from = trace_.find(origin)->from;
    secret_[i] =
        is_named_secret(origin) || std::any_of(from.begin(), from.end(), [&](Origin one) { return is_secret(one); });
  }
}

Origin Replay::nearest_entry(const Pass& pass, Origin near, const std::function<bool(const Event&)>& fits) const {
  // A map's own event comes after those of its entries.
  const Event* event = trace_.find(near);
  while (event != nullptr && event->passes_on() && !event->from.empty())
    event = trace_.find(near = event->from.front());
  const std::size_t start =
      event == nullptr ? pass.end_event : std::clamp<std::size_t>(near.offset, pass.first_event, pass.end_event);
  const auto is_it = [&](std::size_t i) {
    const Event& candidate = *trace_.find(trace_.origin_at(i));
    return candidate.kind == Event::Kind::kEntry && fits(candidate);
  };
  for (std::size_t i = start; i-- > pass.first_event;) {
    if (is_it(i)) return trace_.origin_at(i);
  }
  for (std::size_t i = start; i < pass.end_event; ++i) {
    if (is_it(i)) return trace_.origin_at(i);
  }
  return {};
}

}  // namespace crosscheck::checks::history
