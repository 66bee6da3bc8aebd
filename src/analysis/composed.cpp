#include "analysis/composed.h"

#include <algorithm>

#include "doc/object.h"

namespace crosscheck::analysis {
namespace {

report::Finding not_known(std::string why, const RenderTree& tree) {
  return {.severity = report::Severity::kWarning, .message = std::move(why), .origin = tree.xr.value.place()};
}

std::optional<report::Finding> why_not_known(const RenderTree& tree) {
  if (tree.problem) return tree.problem;
  const compose::RenderResult& first = tree.life.first();
  if (first.status == compose::RenderStatus::kUnchecked) {
    const report::Findings steps = compose::unchecked_findings(first, report::Severity::kWarning);
    return steps.empty() ? not_known("a step was not run", tree) : steps[0];
  }
  if (first.status == compose::RenderStatus::kFailed) {
    const auto error = std::find_if(first.findings.begin(), first.findings.end(), [](const report::Finding& finding) {
      return report::is_failure(finding) && !finding.is(compose::kTagMismatchRule);
    });
    return error == first.findings.end() ? report::Finding{.message = first.failure, .origin = tree.xr.value.place()}
                                         : *error;
  }
  if (!tree.life.complete) return not_known("it fails or keeps changing once its resources exist", tree);
  const auto twin = std::adjacent_find(tree.nested.begin(), tree.nested.end(),
                                       [](const RenderTree& a, const RenderTree& b) { return a.key == b.key; });
  if (twin != tree.nested.end()) return not_known("several compositions fit an XR that it composes", *twin);
  return std::nullopt;
}

void add_resources(const RenderTree& tree, const std::string& prefix, Composed& composed) {
  if (tree.composition != nullptr) composed.compositions.insert(tree.composition);
  if (!composed.problem) composed.problem = why_not_known(tree);
  if (composed.problem) return;
  composed.contexts.edit("all").push_back(tree.life.settled().context);
  for (const doc::Value& object : tree.input.required_resources) {
    if (doc::is_kind(object, "", "Secret")) composed.contexts.edit("all").push_back(object);
  }
  for (const compose::ComposedResource& resource : tree.life.first().resources)
    composed.resources[prefix + resource.key] = {resource.object, resource.object, resource.key_origin};
  for (const compose::ComposedResource& resource : tree.life.settled().resources) {
    ComposedResource& held = composed.resources[prefix + resource.key];
    held.settled = resource.object;
    held.key_origin = resource.key_origin;
  }
  for (const RenderTree& inner : tree.nested) add_resources(inner, prefix + inner.key + '/', composed);
}

}  // namespace

Composed composed_by(const RenderTree& tree) {
  Composed composed{.xr = tree.xr.value};
  add_resources(tree, "", composed);
  return composed;
}

}  // namespace crosscheck::analysis
