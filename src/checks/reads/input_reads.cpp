// The field paths in the inputs of the functions that have no code.

#include <algorithm>

#include "base/text.h"
#include "checks/reads/step_reads.h"
#include "compose/functions/patch/input.h"
#include "compose/functions/patch/patches.h"
#include "compose/objects/field_path.h"

namespace crosscheck::checks {
namespace {

using doc::Value;

/// Empty for a path that is malformed, which a render reports, or that waits for a Flux variable.
doc::ReadPath path_written(const Value& text, bool is_guarded) {
  using Kind = doc::ReadStep::Kind;
  doc::ReadPath path;
  if (has_substring(text.str(), "${")) return path;
  try {
    for (const doc::PathSegment& segment : compose::parse_field_path(text.str())) {
      const Kind kind = segment.index ? Kind::kIndex : segment.key == "*" ? Kind::kAny : Kind::kKey;
      path.push_back({kind, segment.key, text.origin() ? text.origin() : text.place(), is_guarded});
    }
  } catch (const Error&) {
    return {};
  }
  return path;
}

Read read_of(GivenField holder, const Value& text, Read::By by, bool is_guarded) {
  holder.path = path_written(text, is_guarded);
  return {std::move(holder), by};
}

const Value& target_text(const Value& patch) {
  return patch[patch.has("toFieldPath") ? "toFieldPath" : "fromFieldPath"];
}

std::vector<Read> add_patch_sources(const Value& patch, const GivenField& from, StepReads& found) {
  const bool is_required = compose::is_required(patch);
  const bool combines = compose::patch_type(patch).starts_with("Combine");
  std::vector<Read> sources;
  for (const Value& source : combines ? patch["combine"]["variables"].items() : doc::List{patch}) {
    sources.push_back(read_of(from, source["fromFieldPath"], is_required ? Read::By::kRequiredPatch : Read::By::kPatch,
                              !is_required));
  }
  found.reads.insert(found.reads.end(), sources.begin(), sources.end());
  return sources;
}

void add_patch(const Value& patch, const GivenField& from, GivenField to, StepReads& found) {
  to.path = path_written(target_text(patch), /*is_guarded=*/false);
  found.targets.push_back({std::move(to), add_patch_sources(patch, from, found)});
  const Value& first = patch["transforms"].at(0);
  if (from.of == GivenField::Of::kXr && first["type"] == "map" && !compose::patch_type(patch).starts_with("Combine"))
    found.maps.push_back({found.targets.back().sources.front().path, first["map"]});
}

void add_resource(const Value& resource, const Value& sets, StepReads& found) {
  static constexpr std::string_view kManifest = "spec.forProvider.manifest.";
  const doc::List patches = compose::expanded_patches(resource, sets);
  const bool changes_type = std::any_of(patches.begin(), patches.end(), [](const Value& patch) {
    const std::string_view path = target_text(patch).str();
    const std::string_view field = path.substr(path.starts_with(kManifest) ? kManifest.size() : 0);
    return has_substring(compose::patch_type(patch), "From") && (field == "apiVersion" || field == "kind");
  });
  const GivenField composed{.of = GivenField::Of::kResource,
                            .resource = {.name = resource["name"].str(), .origin = resource["name"].place()},
                            .base = changes_type ? Value() : resource["base"]};
  for (const Value& patch : patches) {
    const std::string_view type = compose::patch_type(patch);
    const GivenField other{has_substring(type, "Environment") ? GivenField::Of::kEnvironment : GivenField::Of::kXr};
    const bool is_inward = has_substring(type, "From");
    add_patch(patch, is_inward ? other : composed, is_inward ? composed : other, found);
  }
  for (const Value& check : resource["readinessChecks"].items()) {
    if (check["type"] != "None" && check["type"] != "MatchCondition")
      found.reads.push_back(read_of(composed, check["fieldPath"], Read::By::kReadinessCheck, /*is_guarded=*/false));
  }
  for (const Value& detail : resource["connectionDetails"].items()) {
    if (detail["type"] == "FromFieldPath")
      found.reads.push_back(read_of(composed, detail["fromFieldPath"], Read::By::kOtherInput, /*is_guarded=*/true));
  }
}

}  // namespace

void add_patch_reads(const Value& input, StepReads& found) {
  found.state = StepReads::State::kRead;
  const GivenField xr{GivenField::Of::kXr};
  const GivenField environment{GivenField::Of::kEnvironment};
  for (const Value& patch : input["environment"]["patches"].items()) {
    const std::string_view type = compose::patch_type(patch);
    const bool is_inward = has_substring(type, "FromComposite") || has_substring(type, "ToEnvironment");
    add_patch(patch, is_inward ? xr : environment, is_inward ? environment : xr, found);
  }
  for (const Value& resource : input["resources"].items()) add_resource(resource, input["patchSets"], found);
  for (const Value& patch : input["writeConnectionSecretToRef"]["patches"].items()) add_patch_sources(patch, xr, found);
}

void add_selector_reads(const Value& input, StepReads& found) {
  for (const char* list : {"environmentConfigs", "extraResources"}) {
    for (const Value& entry : input["spec"][list].items()) {
      for (const Value& label : entry["selector"]["matchLabels"].items()) {
        if (entry["type"] != "Selector" || label["type"] == "Value") continue;
        found.reads.push_back(read_of({GivenField::Of::kXr}, label["valueFromFieldPath"], Read::By::kOtherInput,
                                      label["fromFieldPathPolicy"] == "Optional"));
      }
    }
  }
}

}  // namespace crosscheck::checks
