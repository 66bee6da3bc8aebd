#include "compose/functions/patch/input.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "compose/functions/patch/transforms.h"
#include "compose/objects/shape.h"
#include "doc/rename.h"

namespace crosscheck::compose {
namespace {

using doc::Value;
using Names = std::initializer_list<std::string_view>;

const Shape& patch_input_shape() {
  static const Shape kShape(R"(
    patchSets:
    - name: string
      patches: &patches
      - type: string
        fromFieldPath: string
        toFieldPath: string
        patchSetName: string
        policy: {fromFieldPath: string, toFieldPath: string}
        combine: {strategy: string, variables: [{fromFieldPath: string}], string: {fmt: string}}
        transforms:
        - type: string
          math: {type: string, multiply: integer, clampMin: integer, clampMax: integer}
          map: map
          match:
            patterns: [{type: string, literal: string, regexp: string, result: any}]
            fallbackValue: any
            fallbackTo: string
          string:
            {type: string, fmt: string, convert: string, trim: string, regexp: {match: string, group: integer},
             join: {separator: string}, replace: {search: string, replace: string}}
          convert: {toType: string, format: string}
    environment: {patches: *patches}
    writeConnectionSecretToRef: {name: string, namespace: string, patches: *patches}
    resources:
    - name: string
      base: map
      patches: *patches
      connectionDetails:
      - {name: string, type: string, fromConnectionSecretKey: string, fromFieldPath: string, value: string}
      readinessChecks:
      - {type: string, fieldPath: string, matchString: string, matchInteger: integer,
         matchCondition: {type: string, status: string}})");
  return kShape;
}

const Value& present(const Value& parent, std::string_view field, std::string_view what) {
  if (parent[field].is_null()) throw Error(fmt::format("{} needs `{}`", what, field), parent.place());
  return parent[field];
}

const Value& not_empty(const Value& parent, std::string_view field, std::string_view what) {
  const Value& value = present(parent, field, what);
  if (value.str().empty() && value.empty()) throw Error(fmt::format("`{}` of {} is empty", field, what), value.place());
  return value;
}

/// The field's value, which must be one of `allowed`. It may be absent only if there is a `fallback`.
std::string_view one_of(const Value& parent, std::string_view field, std::string_view what, Names allowed,
                        std::string_view fallback = {}) {
  if (parent[field].str().empty() && !fallback.empty()) return fallback;
  const Value& value = present(parent, field, what);
  if (std::find(allowed.begin(), allowed.end(), value.str()) != allowed.end()) return value.str();
  const std::vector<std::string> names(allowed.begin(), allowed.end());
  const std::string suggestion = did_you_mean(value.str(), names);
  UnknownName error(fmt::format("`{}` is not a valid `{}` for {}", value.str(), field, what), value.place(),
                    suggestion.empty() ? "use one of " + join(names, ", ") : suggestion);
  error.repairs = doc::renamings(value.origin(), value.str(), doc::name_offered_by(suggestion));
  throw UnknownName(error);
}

void check_string_transform(const Value& text) {
  constexpr std::string_view kWhat = "a string transform";
  const std::string_view type =
      one_of(text, "type", kWhat, {"Format", "Convert", "TrimPrefix", "TrimSuffix", "Regexp", "Join", "Replace"});
  const Value& setting = present(text,
                                 type == "Format"           ? "fmt"
                                 : type.starts_with("Trim") ? "trim"
                                                            : to_lower_ascii(type),
                                 kWhat);
  if (type == "Regexp") check_pattern(not_empty(setting, "match", kWhat));
  if (type == "Replace") not_empty(setting, "search", kWhat);
}

void check_patch(const Value& patch) {
  const std::string_view type = one_of(
      patch, "type", "a patch",
      {"FromCompositeFieldPath", "ToCompositeFieldPath", "FromEnvironmentFieldPath", "ToEnvironmentFieldPath",
       "CombineFromComposite", "CombineToComposite", "CombineFromEnvironment", "CombineToEnvironment", "PatchSet"},
      "FromCompositeFieldPath");
  const std::string what = fmt::format("a {} patch", type);
  if (type.starts_with("Combine")) {
    const Value& combine = present(patch, "combine", what);
    not_empty(patch, "toFieldPath", what);
    present(combine, one_of(combine, "strategy", what, {"string"}), what);
    for (const Value& variable : not_empty(combine, "variables", what).items()) {
      not_empty(variable, "fromFieldPath", "a variable");
    }
    return;  // Its transforms are checked only if they run.
  }
  not_empty(patch, type == "PatchSet" ? "patchSetName" : "fromFieldPath", what);
  for (const Value& transform : patch["transforms"].items()) check_transform(transform);
  one_of(patch["policy"], "fromFieldPath", "a policy", {"Optional", "Required"}, "Optional");
  merge_rules_of(patch);
}

void check_readiness_check(const Value& check) {
  constexpr std::string_view kWhat = "a readiness check";
  const std::string_view type =
      one_of(check, "type", kWhat,
             {"None", "NonEmpty", "MatchString", "MatchInteger", "MatchTrue", "MatchFalse", "MatchCondition"});
  if (type == "MatchCondition") {
    for (const char* field : {"type", "status"})
      not_empty(present(check, "matchCondition", kWhat), field, "`matchCondition`");
  } else if (type != "None") {
    present(check, "fieldPath", kWhat);
  }
  if (type == "MatchString") present(check, "matchString", kWhat);
  if (type == "MatchInteger") present(check, "matchInteger", kWhat);
}

void check_resource(const Value& resource) {
  not_empty(resource, "name", "a resource");
  for (const Value& patch : resource["patches"].items()) check_patch(patch);
  for (const Value& detail : resource["connectionDetails"].items()) {
    constexpr std::string_view kWhat = "a connection detail";
    const std::string_view type =
        one_of(detail, "type", kWhat, {"FromValue", "FromConnectionSecretKey", "FromFieldPath"});
    not_empty(detail, "name", kWhat);
    present(detail,
            type == "FromValue"       ? "value"
            : type == "FromFieldPath" ? "fromFieldPath"
                                      : "fromConnectionSecretKey",
            kWhat);
  }
  for (const Value& check : resource["readinessChecks"].items()) check_readiness_check(check);
}

void require_patch_features(const Value& patches, const Pin& pin) {
  for (const Value& patch : patches.items()) {
    pin.require_field({0, 4, 0}, patch["policy"], "toFieldPath");
    if (const Value& policy = patch["policy"]["toFieldPath"]; has_substring(policy.str(), "MergeObjects"))
      pin.require({0, 5, 0}, fmt::format("policy `{}`", policy.str()), policy.place());
    for (const Value& transform : patch["transforms"].items()) {
      for (const char* field : {"join", "replace"}) {
        if (!transform["string"].has(field)) continue;
        pin.require({0, 7, 0}, fmt::format("string transform `{}`", transform["string"]["type"].str()),
                    transform["string"][field].place());
      }
    }
  }
}

void require_input_features(const Value& input, const Pin& pin) {
  pin.require_field({0, 10, 0}, input, "writeConnectionSecretToRef");
  if (!pin.predates({0, 7, 0})) return;
  for (const char* holders : {"patchSets", "resources"}) {
    for (const Value& holder : input[holders].items()) require_patch_features(holder["patches"], pin);
  }
  const Value& environment_patches = input["environment"]["patches"];
  require_patch_features(environment_patches, pin);
  if (input["resources"].empty()) pin.require({0, 6, 0}, "way to run without `resources`", input.place());
  // The first releases took these types, and the ones in between refuse them.
  if (pin.predates({0, 3, 0})) return;
  for (const Value& patch : environment_patches.items()) {
    if (has_substring(patch_type(patch), "Environment"))
      pin.require({0, 6, 0}, fmt::format("environment patch of type `{}`", patch_type(patch)), patch["type"].place());
  }
}

}  // namespace

std::string_view patch_type(const Value& patch) {
  const std::string_view type = patch["type"].str();
  return type.empty() ? "FromCompositeFieldPath" : type;
}

std::optional<MergeRules> merge_rules_of(const Value& patch) {
  const std::string_view policy = one_of(patch["policy"], "toFieldPath", "a policy",
                                         {"Replace", "MergeObjects", "MergeObjectsAppendArrays", "ForceMergeObjects",
                                          "ForceMergeObjectsAppendArrays", "MergeObject", "AppendArray"},
                                         "Replace");
  if (policy == "Replace") return std::nullopt;
  return MergeRules{.overwrite = !policy.starts_with("Merge"), .append_lists = has_substring(policy, "Append")};
}

doc::List all_patches(const Value& input) {
  doc::List patches;
  const auto add_from = [&](const Value& holder) {
    for (const Value& patch : holder["patches"].items()) {
      if (patch_type(patch) != "PatchSet") patches.push_back(patch);
    }
  };
  add_from(input["environment"]);
  for (const Value& set : input["patchSets"].items()) add_from(set);
  for (const Value& resource : input["resources"].items()) add_from(resource);
  add_from(input["writeConnectionSecretToRef"]);
  return patches;
}

doc::List expanded_patches(const Value& resource, const Value& sets) {
  doc::List patches;
  for (const Value& patch : resource["patches"].items()) {
    if (patch_type(patch) != "PatchSet") {
      patches.push_back(patch);
      continue;
    }
    const Value& name = patch["patchSetName"];
    const Value* found = nullptr;
    std::vector<std::string> names;
    for (const Value& set : sets.items()) {
      names.push_back(set["name"].str());
      if (set["name"] == name) found = &set["patches"];
    }
    if (found == nullptr) {
      throw Error("cannot resolve PatchSets: cannot find PatchSet by name " + name.str(), name.place(),
                  did_you_mean(name.str(), names));
    }
    patches.insert(patches.end(), found->items().begin(), found->items().end());
  }
  return patches;
}

void check_transform(const Value& transform) {
  const std::string_view type = one_of(transform, "type", "a transform", {"math", "map", "match", "string", "convert"});
  const std::string what = fmt::format("a {} transform", type);
  const Value& settings = present(transform, type, what);
  if (type == "math") {
    std::string field(one_of(settings, "type", what, {"Multiply", "ClampMin", "ClampMax"}));
    field[0] = to_lower_ascii(field)[0];
    present(settings, field, what);
  } else if (type == "map") {
    not_empty(transform, type, what);
  } else if (type == "match") {
    for (const Value& pattern : not_empty(settings, "patterns", what).items()) {
      const std::string_view kind = one_of(pattern, "type", "a pattern", {"literal", "regexp"}, "literal");
      const Value& text = present(pattern, kind, "a pattern");
      if (kind == "regexp") check_pattern(text);
    }
  } else if (type == "string") {
    check_string_transform(settings);
  } else {
    one_of(settings, "format", what, {"none", "quantity", "json"}, "none");
    one_of(settings, "toType", what, {"string", "bool", "int", "int64", "float64", "object", "array"});
  }
}

void prune_patch_input(Value& input) { patch_input_shape().prune(input); }

void check_patch_input(const Value& input, const Pin& pin) {
  patch_input_shape().check_input(input);
  for (const Value& set : input["patchSets"].items()) {
    not_empty(set, "name", "a patch set");
    for (const Value& patch : set["patches"].items()) {
      if (patch_type(patch) == "PatchSet")
        throw Error("a patch in a PatchSet cannot be of type PatchSet", patch.place());
      check_patch(patch);
    }
  }
  const Value& environment_patches = input["environment"]["patches"];
  if (input["resources"].empty() && environment_patches.empty()) {
    throw Error("resources or environment patches are required", input.place());
  }
  for (const Value& resource : input["resources"].items()) check_resource(resource);
  for (const Value& patch : environment_patches.items()) {
    one_of(patch, "type", "an environment patch",
           {"FromCompositeFieldPath", "ToCompositeFieldPath", "FromEnvironmentFieldPath", "ToEnvironmentFieldPath",
            "CombineFromComposite", "CombineToComposite"},
           "FromCompositeFieldPath");
    check_patch(patch);
  }
  require_input_features(input, pin);
}

}  // namespace crosscheck::compose
