#include "checks/history/additions.h"

#include <fmt/core.h>

#include "compose/objects/metadata.h"
#include "doc/object.h"

namespace crosscheck::checks::history {
namespace {

using doc::Event;
using doc::Value;

Event by_crossplane(std::string says, std::vector<Origin> from = {}) {
  return {.kind = Event::Kind::kCrossplane, .name = std::move(says), .from = std::move(from)};
}

class AdditionExplainer {
 public:
  AdditionExplainer(const Replay& replay, doc::Trace& trace, Pass& pass)
      : replay_(replay), trace_(trace), pass_(pass), xr_(pass.result.input_xr), state_(final_state(pass.result)) {}

  void run() {
    for (compose::ComposedResource& resource : pass_.result.resources) {
      const Value& desired = state_.resources.at(resource.key).object;
      const Origin key = source_of_key(resource.key, desired);
      explain(resource.object, desired, desired.origin(),
              [&](const doc::Path& path) { return of_resource(path, resource.object, desired, key); });
    }
    explain(pass_.result.xr, state_.composite.object, xr_.origin(), [&](const doc::Path& path) { return of_xr(path); });
  }

 private:
  template <typename Describe>
  void explain(Value& object, const Value& desired, Origin place, const Describe& describe) {
    std::vector<std::pair<doc::Path, Value>> leaves;
    doc::for_each_value(object, [&](const doc::Path& path, const Value& value) {
      if (value.empty() && !path.empty()) leaves.emplace_back(path, value);
    });
    for (auto& [path, leaf] : leaves) {
      if (const Value* asked = doc::find_at(desired, path); asked != nullptr && *asked == leaf) {
        leaf.set_origin(asked->origin());
      } else {
        Event event = describe(path);
        event.place = place;
        event.result = leaf;
        leaf.set_origin(trace_.add(std::move(event)));
      }
      doc::set_at(object, path, leaf);
    }
  }

  Origin of_metadata(std::string_view field) const { return xr_["metadata"][field].origin(); }

  Origin source_of_key(const std::string& key, const Value& desired) const {
    const Origin annotation = replay_.nearest_entry(pass_, desired.origin(), [&](const Event& entry) {
      return entry.name.ends_with("/composition-resource-name") && entry.result.value == key;
    });
    if (annotation) return annotation;
    for (const compose::StepReport& step : pass_.result.steps) {
      for (const Value& listed : {step.input["resources"], step.input["spec"]["resources"]}) {
        for (const Value& resource : listed.items()) {
          if (resource["name"] == key) return trace_.event_for(resource["name"].origin(), resource["name"]);
        }
      }
    }
    return doc::name_of(desired) == key ? desired["metadata"]["name"].origin() : Origin{};
  }

  Event of_resource(const doc::Path& path, const Value& object, const Value& desired, Origin key) const {
    const std::string& field = path.size() > 1 ? path[1].key : path[0].key;
    const std::string& last = path.back().key;
    const Value& root = doc::labels_of(xr_)[compose::kCompositeLabel];
    const bool names_root = root.is_string() && doc::labels_of(object)[compose::kCompositeLabel] == root;
    const Origin prefix = names_root ? root.origin() : of_metadata("name");
    if (field == "namespace" && doc::namespace_of(object) == doc::namespace_of(xr_))
      return by_crossplane("Crossplane puts it in the XR's namespace", {of_metadata("namespace")});
    if (field == "generateName")
      return by_crossplane("Crossplane starts names with that of the outermost XR", {prefix});
    if (field == "name") {
      const Origin own = desired["metadata"]["generateName"].origin();
      return by_crossplane("Crossplane names it by a prefix and a hash of the XR's uid and the composition key",
                           {own ? own : prefix, of_metadata("uid"), key});
    }
    if (last == compose::kResourceNameAnnotation) return by_crossplane("Crossplane notes the composition key", {key});
    if (last == compose::kCompositeLabel) return by_crossplane("Crossplane labels it with the outermost XR", {prefix});
    if (field == "labels")
      return by_crossplane("Crossplane passes on the XR's label", {doc::labels_of(xr_)[last].origin()});
    if (field != "ownerReferences") return by_crossplane("Crossplane sets it");
    return by_crossplane("Crossplane makes the XR its controller",
                         {xr_.has(last) ? xr_[last].origin() : of_metadata(last)});
  }

  Event of_xr(const doc::Path& path) const {
    const Value& printed = pass_.result.xr;
    const Value& leaf = *doc::find_at(printed, path);
    const Value& holder = *doc::find_at(printed, doc::Path(path.begin(), path.end() - 1));
    const std::string& last = path.back().key;
    if (path.size() > 2 && path[path.size() - 3].key == "resourceRefs") {
      for (const compose::ComposedResource& resource : pass_.result.resources) {
        const Value& object = resource.object;
        if (object["kind"] != holder["kind"] || doc::name_of(object) != holder["name"].str()) continue;
        return by_crossplane("Crossplane lists each composed resource",
                             {(object.has(last) ? object : object["metadata"])[last].origin()});
      }
    }
    if (path.size() > 1 && path[1].key == "conditions") return of_condition(holder["type"], last, leaf);
    const Value* given = doc::find_at(xr_, path);
    return given != nullptr && *given == leaf ? by_crossplane("Crossplane keeps it", {given->origin()})
                                              : by_crossplane("Crossplane sets it");
  }

  Event of_condition(const Value& type, const std::string& field, const Value& leaf) const {
    const auto entry_of = [&](Origin near, const std::string& name, const Value& value) {
      return replay_.nearest_entry(
          pass_, near, [&](const Event& entry) { return entry.name == name && entry.result.value == value; });
    };
    const Origin typed = compose::is_system_condition(type.str(), true) ? Origin{} : entry_of({}, "type", type);
    if (!typed) return by_crossplane(fmt::format("Crossplane sets the condition {}", type.str()));
    // Its other fields are written beside its type.
    Origin nearest;
    const auto distance = [&](Origin one) {
      return std::max(one.offset, typed.offset) - std::min(one.offset, typed.offset);
    };
    for (std::size_t i = pass_.first_event; i < pass_.end_event; ++i) {
      const Origin origin = trace_.origin_at(i);
      const Event& entry = *trace_.find(origin);
      if (entry.kind != Event::Kind::kEntry || entry.name != field || !(entry.result.value == leaf)) continue;
      if (!nearest || distance(origin) < distance(nearest)) nearest = origin;
    }
    return by_crossplane("Crossplane sets the condition that a step asks for", {nearest});
  }

  const Replay& replay_;
  doc::Trace& trace_;
  Pass& pass_;
  const Value& xr_;
  const compose::State& state_;
};

}  // namespace

const compose::State& final_state(const compose::RenderResult& result) {
  static const compose::State kNothing;
  for (auto step = result.steps.rbegin(); step != result.steps.rend(); ++step) {
    if (step->unchecked.empty()) return step->desired;
  }
  return kNothing;
}

void add_reconciler_fields(doc::Trace& trace, const Value& seen, Value& xr) {
  const Origin name = xr["metadata"]["name"].origin();
  const auto add = [&](const doc::Path& path, Event event) {
    const Value* found = doc::find_at(seen, path);
    if (found == nullptr || doc::find_at(xr, path) != nullptr) return;
    Value value = *found;
    event.place = name;
    event.result = value;
    value.set_origin(trace.add(std::move(event)));
    doc::set_at(xr, path, std::move(value));
  };
  add({"metadata", "uid"}, by_crossplane("the API server gives the XR a uid; here it is a hash of its name", {name}));
  if (xr["metadata"]["labels"].is_map() || !xr["metadata"].has("labels"))
    add({"metadata", "labels", compose::kCompositeLabel},
        by_crossplane("Crossplane labels the XR with its name", {name}));
}

void explain_additions(const Replay& replay, doc::Trace& trace, Pass& pass) {
  AdditionExplainer(replay, trace, pass).run();
}

}  // namespace crosscheck::checks::history
