#include "analysis/render_tree.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/moment.h"
#include "base/text.h"
#include "doc/object.h"

namespace crosscheck::analysis {
namespace {

const report::Rule kNestingRule({.id = "render/nesting",
                                 .criterion = report::CriterionId::kRender,
                                 .meaning = "Composed XRs compose one another in a circle, or too deeply to follow.",
                                 .fix = "Break the circle."});

// A name that waits for a variable would fail every render, so it gets a valid one: `${team}-db` is `team-db`.
workspace::Document with_plain_names(workspace::Document xr) {
  for (const char* field : {"name", "namespace"}) {
    const doc::Value written = xr.value["metadata"][field];
    if (!has_substring(written.str(), "${")) continue;
    std::string plain = replace_all(to_lower_ascii(written.str()), "_", "-");
    std::erase_if(plain, [](char c) { return has_substring("${}:=", std::string_view(&c, 1)); });
    doc::Value& name = xr.value.edit("metadata").set(field, plain);
    name.set_origin(written.origin());
    name.set_slot(written.slot());
  }
  return xr;
}

class TreeGrower {
 public:
  TreeGrower(const Analysis& analysis, Detail detail, const Supplier& supplier)
      : analysis_(analysis), detail_(detail), supplier_(supplier) {}

  RenderTree grow(workspace::Document xr, const workspace::Document& composition, std::string key) {
    Recording::note(Access::Kind::kRead, composition.path);
    RenderTree tree{.xr = std::move(xr), .key = std::move(key), .composition = &composition};
    tree.input = analysis_.render_input_for(tree.xr, composition, tree.notes);
    tree.input.find_replays = tree.input.record_coverage = detail_ == Detail::kCoverageAndReplays;
    const Moment now;
    tree.life = analysis_.readiness().check(tree.input);
    if (supplier_ && supplier_(composition, tree.life.first(), tree.input))
      tree.life = analysis_.readiness().check(tree.input);
    tree.reads_clock_or_chance = !now.calls().empty();
    if (!tree.has_rendered()) return tree;
    chain_.push_back(&composition);
    for (const compose::ComposedResource& resource : tree.life.settled().resources) grow_if_composite(resource, tree);
    chain_.pop_back();
    return tree;
  }

 private:
  void grow_if_composite(const compose::ComposedResource& resource, RenderTree& parent) {
    const workspace::Document xr{resource.object, parent.xr.path};
    workspace::CompositionChoice choice = workspace::choose_compositions(analysis_.workspace(), xr);
    if (choice.problem && report::is_failure(*choice.problem))
      parent.nested.push_back({.xr = xr, .key = resource.key, .problem = std::move(choice.problem)});
    for (const workspace::Document* composition : choice.compositions) {
      std::string obstacle = obstacle_to(*composition);
      if (obstacle.empty()) {
        parent.nested.push_back(grow(xr, *composition, resource.key));
        continue;
      }
      report::Finding problem{.rules = {kNestingRule},
                              .message = std::move(obstacle),
                              .origin = xr.value.place(),
                              .object = report::ObjectRef::of(xr.value)};
      parent.nested.push_back({.xr = xr, .key = resource.key, .problem = std::move(problem)});
    }
  }

  std::string obstacle_to(const workspace::Document& composition) {
    if (std::find(chain_.begin(), chain_.end(), &composition) != chain_.end()) {
      std::string names;
      for (const workspace::Document* outer : chain_) names += doc::name_of(outer->value) + " -> ";
      return "compositions compose each other in a cycle: " + names + doc::name_of(composition.value);
    }
    if (chain_.size() < kMaxNestingDepth && ++nested_renders_ <= kMaxNestedRenders) return {};
    return fmt::format("this example nests XRs past the limit of {} levels or {} renders", kMaxNestingDepth,
                       kMaxNestedRenders);
  }

  const Analysis& analysis_;
  Detail detail_;
  const Supplier& supplier_;
  std::vector<const workspace::Document*> chain_;  ///< The compositions being rendered, outermost first.
  std::size_t nested_renders_ = 0;
};

}  // namespace

RenderTree render_tree(const Analysis& analysis, const workspace::Target& target, Detail detail,
                       const Supplier& supplier) {
  Recording::note(Access::Kind::kRead, target.example->path);
  if (target.composition == nullptr) return {.xr = *target.example, .problem = target.problem};
  return TreeGrower(analysis, detail, supplier).grow(with_plain_names(*target.example), *target.composition, "");
}

}  // namespace crosscheck::analysis
