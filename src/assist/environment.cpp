#include "assist/environment.h"

#include <algorithm>

#include "checks/reads/step_reads.h"
#include "compose/functions/selection.h"
#include "compose/objects/field_path.h"
#include "doc/object.h"
#include "workspace/layout.h"

namespace crosscheck::assist {
namespace {

/// A label that comes from the XR may have any value.
bool may_select(const doc::Value& entry, const doc::Value& config) {
  if (compose::is_reference(entry)) return entry["ref"]["name"] == doc::name_of(config);
  const doc::List& labels = entry["selector"]["matchLabels"].items();
  return std::all_of(labels.begin(), labels.end(), [&](const doc::Value& label) {
    const doc::Value& found = doc::labels_of(config)[label["key"].str()];
    return label["type"] == "Value" ? found == label["value"]
                                    : !found.is_null() || label["fromFieldPathPolicy"] == "Optional";
  });
}

/// Nearest first, and none of another package.
std::vector<const workspace::Document*> configs_near(const workspace::Workspace& workspace, const fs::path& path) {
  const fs::path package = workspace::package_of(workspace, path);
  std::vector<const workspace::Document*> configs;
  for (const workspace::Document& config : workspace.environment_configs) {
    const fs::path owner = workspace::package_of(workspace, config.path);
    if (owner.empty() || owner == package) configs.push_back(&config);
  }
  std::stable_sort(configs.begin(), configs.end(), [&](const auto* a, const auto* b) {
    return workspace::distance(path, a->path) < workspace::distance(path, b->path);
  });
  return configs;
}

/// `value` under the keys of `path`, which are written at `origin`.
doc::Value nested_under(const doc::ReadPath& path, doc::Value value, Origin origin) {
  for (auto step = path.rbegin(); step != path.rend(); ++step) {
    doc::Value holder;
    (step->is_key() ? holder.set(step->name, std::move(value)) : holder.push_back(std::move(value))).set_slot(origin);
    value = std::move(holder);
  }
  return value;
}

void add_selected(const doc::Value& spec, const std::vector<const workspace::Document*>& configs,
                  std::vector<doc::Value>& layers) {
  for (const doc::Value& entry : spec["environmentConfigs"].items()) {
    const doc::Value& under = entry["toFieldPath"];
    doc::ReadPath path;
    for (const doc::PathSegment& segment : under.str().empty() ? doc::Path() : compose::parse_field_path(under.str()))
      path.push_back({.name = segment.key});
    for (const workspace::Document* config : configs) {
      if (may_select(entry, config->value)) layers.push_back(nested_under(path, config->value["data"], under.origin()));
    }
  }
  if (spec["defaultData"].is_map()) layers.push_back(spec["defaultData"]);
}

void add_patched(const doc::Value& input, std::vector<doc::Value>& layers) {
  checks::StepReads found;
  checks::add_patch_reads(input, found);
  for (const checks::PatchTarget& target : found.targets) {
    if (target.of == checks::GivenField::Of::kEnvironment && !target.path.empty())
      layers.push_back(nested_under(target.path, {}, target.path[0].origin));
  }
}

}  // namespace

std::vector<doc::Value> environment_layers(const analysis::Analysis& analysis, const workspace::Document& composition) {
  const std::vector<const workspace::Document*> configs = configs_near(analysis.workspace(), composition.path);
  std::vector<doc::Value> layers;
  try {
    // Before Crossplane 1.18 a pipeline could have this too.
    add_selected(composition.value["spec"]["environment"], configs, layers);
    for (const doc::Value& step : workspace::pipeline_of(composition.value)) {
      add_selected(step["input"]["spec"], configs, layers);
      add_patched(step["input"], layers);
    }
  } catch (const Error&) {
    return layers;  // A render says what is malformed.
  }
  return layers;
}

}  // namespace crosscheck::assist
