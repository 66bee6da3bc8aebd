#include "compose/partial.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "compose/composite.h"
#include "compose/objects/metadata.h"
#include "compose/resources_mode.h"

namespace crosscheck::compose {
namespace {

std::size_t position_of_step(std::string_view step, const doc::Value& composition) {
  std::vector<std::string> names;
  for (const doc::Value& one : is_resources_mode(composition) ? pipeline_for_resources_mode(composition)
                                                              : composition["spec"]["pipeline"].items()) {
    if (one["step"].str() == step) return names.size();
    names.push_back(one["step"].str());
  }
  throw Error(fmt::format("the composition has no step `{}`", step), composition["spec"].place(),
              "its steps are " + join(names, ", "));
}

}  // namespace

RenderResult after_step(RenderResult result, std::string_view step, const doc::Value& composition) {
  const std::size_t position = position_of_step(step, composition);
  const bool is_last = position + 1 == result.steps.size();
  // A step that failed left no state. If the last one did leave one, it was Crossplane that refused it.
  const bool has_failed =
      is_last && result.status == RenderStatus::kFailed && has_substring(result.failure, "pipeline step");
  if (position >= result.steps.size() || has_failed) return result;

  RenderResult partial{.input_xr = result.input_xr,
                       .context = is_last ? result.context : result.steps[position + 1].context};
  partial.steps.assign(result.steps.begin(), result.steps.begin() + static_cast<std::ptrdiff_t>(position) + 1);
  if (std::any_of(partial.steps.begin(), partial.steps.end(),
                  [](const StepReport& one) { return !one.unchecked.empty(); }))
    partial.status = RenderStatus::kUnchecked;
  const State& desired = partial.steps.back().desired;
  partial.xr = desired.composite.object;
  for (const char* field : {"apiVersion", "kind"}) partial.xr.set(field, result.input_xr[field]);
  for (const char* field : {"name", "namespace"}) set_metadata(partial.xr, field, result.input_xr["metadata"][field]);
  partial.connection_details = desired.composite.connection_details;
  for (const auto& [key, resource] : desired.resources) {
    ComposedResource& shown = partial.resources.emplace_back(ComposedResource{.key = key, .object = resource.object});
    shown.object.edit("metadata").edit("annotations").set(kResourceNameAnnotation, key);
  }
  for (const Result& said : result.results) {
    if (std::any_of(partial.steps.begin(), partial.steps.end(),
                    [&](const StepReport& one) { return one.name == said.step; }))
      partial.result_documents.push_back(result_document(said));
  }
  return partial;
}

}  // namespace crosscheck::compose
