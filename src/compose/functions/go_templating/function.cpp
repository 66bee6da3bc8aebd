#include <fmt/core.h>

#include <array>

#include "base/encoding.h"
#include "base/text.h"
#include "compose/function_set.h"
#include "compose/functions/common.h"
#include "compose/functions/go_templating/repeated_kind.h"
#include "compose/objects/duplicates.h"
#include "compose/objects/go_values.h"
#include "compose/objects/metadata.h"
#include "compose/xr_writes.h"
#include "doc/object.h"

namespace crosscheck::compose {
namespace {

using doc::Value;

constexpr std::string_view kTemplateMetaApiVersion = "meta.gotemplating.fn.crossplane.io/v1alpha1";

/// It brought required resources, namespaces in requirements, the XR's readiness and matches in the context.
constexpr Release kTemplatingForV2{0, 12, 0};

// Templates see the request as protobuf's JSON, which leaves out whatever is empty.

void set_if_any(Value& map, std::string_view key, Value value) {
  if (!value.is_null()) map.set(key, std::move(value));
}

Value bytes_json(const SecretData& data) {
  Value map;
  for (const auto& [key, bytes] : data) map.set(key, base64_encode(bytes));
  return map;
}

Value resource_json(const Resource& resource) {
  Value json = Value::map({{"resource", resource.object}});
  set_if_any(json, "connectionDetails", bytes_json(resource.connection_details));
  if (resource.ready != Ready::kUnspecified)
    json.set("ready", resource.ready == Ready::kTrue ? "READY_TRUE" : "READY_FALSE");
  return json;
}

Value state_json(const State& state) {
  Value json = Value::map();
  if (state.composite.object.is_map()) json.set("composite", resource_json(state.composite));
  for (const auto& [key, resource] : state.resources) json.edit("resources").set(key, resource_json(resource));
  return json;
}

Value matches_json(const Matches& matches) {
  Value json;
  for (const auto& [key, objects] : matches) {
    Value& found = json.set(key, Value::map());
    for (const Value& object : objects) found.edit("items").push_back(Value::map({{"resource", object}}));
  }
  return json;
}

Value request_json(const Request& request, const Pin& pin) {
  const Value capabilities =
      Value::list_of({"CAPABILITY_CAPABILITIES", "CAPABILITY_REQUIRED_RESOURCES", "CAPABILITY_CREDENTIALS",
                      "CAPABILITY_CONDITIONS", "CAPABILITY_REQUIRED_SCHEMAS"});
  Value json = Value::map({{"meta", Value::map({{"capabilities", capabilities}})},
                           {"observed", state_json(request.observed)},
                           {"desired", state_json(request.desired)},
                           {"input", request.input},
                           {"context", request.context}});
  set_if_any(json, "requiredResources", matches_json(request.required_resources));
  set_if_any(json, "extraResources",
             matches_json(request.extra_resources.empty() ? request.required_resources : request.extra_resources));
  for (const auto& [name, data] : request.credentials) {
    set_if_any(json.edit("credentials").edit(name).set("credentialData", Value::map()), "data", bytes_json(data));
  }
  for (const auto& [name, schema] : request.required_schemas) {
    set_if_any(json.edit("requiredSchemas").set(name, Value::map()), "openapiV3", schema);
  }
  for (const std::string& field : json.keys()) {
    if (pin.predates(first_release_with_request_field(field))) json.erase(field);
  }
  if (pin.predates(kTemplatingForV2) && request.extra_resources.empty()) json.erase("extraResources");
  return json;
}

void check_manifest(const Value& object) {
  if (doc::kind_of(object).empty()) {
    throw Error("cannot decode manifest: the template wrote a document that has no `kind`", object.place());
  }
  const Value& annotations = doc::annotations_of(object);
  if (!annotations.is_map() && !annotations.is_null()) throw Error("`annotations` must be a map", annotations.place());
  for (const auto& [key, value] : annotations.entries()) {
    if (value.is_string()) continue;
    throw Error(fmt::format("invalid annotations in resource {}: `{}` is not a string", doc::kind_of(object), key),
                value.place(), "quote the value");
  }
}

void add_template_requirements(const Value& object, const Pin& pin, Response& response) {
  Requirements& wanted = response.requirements;
  for (const auto& [key, requirement] : meta_content(object, "requirements").entries()) {
    if (wanted.extra_resources.contains(key)) {
      throw Error(fmt::format("duplicate extra resource key {}", go_quote(key)), requirement.place());
    }
    ResourceSelector selector = read_selector(requirement, "matchName", "namespace");
    if (selector.namespace_name && pin.predates(kTemplatingForV2)) {
      response.findings.push_back(pin.shortfall(kTemplatingForV2, "ignores the `namespace` of a requirement",
                                                requirement["namespace"].place()));
      selector.namespace_name.reset();
    }
    if (!selector.namespace_name) wanted.extra_resources[key] = selector;
    if (pin.predates(kTemplatingForV2)) continue;
    // The function forgets the namespace of a selection by labels.
    if (!selector.name) selector.namespace_name.reset();
    wanted.resources[key] = std::move(selector);
  }
}

void apply_template_meta(const Value& object, const Request& request, const Pin& pin, Response& response) {
  static constexpr std::array<MetaKind, 4> kKinds = {{{"CompositeConnectionDetails", {}},
                                                      {"ClaimConditions", {0, 9, 0}},
                                                      {"Context", {0, 7, 0}},
                                                      {"ExtraResources", {0, 6, 0}}}};
  require_meta_kind(object, kKinds, pin);
  const std::string& kind = doc::kind_of(object);
  if (kind == "CompositeConnectionDetails") {
    add_connection_details(response.desired.composite.connection_details, object);
  } else if (kind == "ClaimConditions") {
    for (const Value& entry : meta_content(object, "conditions").items()) {
      response.conditions.push_back(read_condition(entry, entry["target"]));
    }
  } else if (kind == "Context") {
    // Each Context starts again from the request's, so it undoes an earlier one's changes to keys that were there.
    Value merged = request.context;
    merge_like_mergo(merged, meta_content(object, "data"));
    for (const auto& [key, value] : merged.entries()) response.context.set(key, value);
  } else {
    add_template_requirements(object, pin, response);
  }
}

void apply_manifest(Value object, const Request& request, const Pin& pin, std::map<std::string, Value>& claimed,
                    Response& response) {
  Resource resource{.object = std::move(object)};
  const bool has_ready = take_ready_annotation(resource, kTemplateReadyAnnotation);
  const Value* annotation = find_annotation(resource.object, kTemplateNameAnnotation);
  const Value& xr = request.observed.composite.object;
  const bool has_xr_type = resource.object["apiVersion"] == xr["apiVersion"] && resource.object["kind"] == xr["kind"];
  if (constexpr Release kFirst{0, 8, 0}; annotation != nullptr && has_xr_type && pin.predates(kFirst)) {
    response.findings.push_back(
        pin.shortfall(kFirst, "takes a resource of the XR's kind for the XR, whatever its name", annotation->place()));
    annotation = nullptr;
  }
  if (annotation == nullptr) {
    if (!has_xr_type) {
      throw Error(fmt::format("{} template is missing required {} annotation", go_quote(doc::kind_of(resource.object)),
                              go_quote(kTemplateNameAnnotation)),
                  resource.object.place(), "add `{{ setResourceNameAnnotation \"NAME\" }}` under its annotations");
    }
    if (resource.object.has("status")) merge_status(response.desired.composite.object, resource.object);
    if (has_ready && pin.predates(kTemplatingForV2)) {
      response.findings.push_back(
          pin.shortfall(kTemplatingForV2, "ignores the ready annotation of the XR", resource.ready_origin));
    } else if (has_ready) {
      response.desired.composite.ready = resource.ready;
    }
    report::append(response.findings, ignored_xr_writes(resource.object, xr));
    return;
  }
  const std::string key = annotation->str();
  resource.key_origin = origin_of_key(*annotation, request);
  remove_annotation(resource.object, kTemplateNameAnnotation);
  if (const auto [first, is_new] = claimed.try_emplace(key, resource.object); !is_new) {
    response.findings.push_back(duplicate_key(key, first->second, resource.object, kTemplateNameAnnotation));
  }
  response.desired.resources[key] = std::move(resource);
}

/// Later steps can read what this one asked for.
void share_matches(const Matches& matches, const Request& request, Response& response) {
  if (matches.empty()) return;
  Value shared = request.context[kExtraResourcesKey];
  const Value found = matches_json(matches);
  for (const auto& [key, value] : found.entries()) shared.set(key, value);
  response.context.set(kExtraResourcesKey, std::move(shared));
}

Response run_go_templating(const Request& request, StepRun& run) {
  const Pin& pin = run.step.pin;
  const JoinedTemplate& joined = run.shared.go_templates.get(request.input, request.context, run.step);
  run.report.templates = joined.files();
  run.report.joined_template = &joined;
  std::vector<Value> objects =
      joined.render(request_json(request, pin), run.input.record_coverage ? &run.report.coverage : nullptr);

  Response response = Response::to(request);
  Resource& xr = response.desired.composite;
  if (!xr.object.is_map()) xr.object = Value::map();
  xr.ready = Ready::kUnspecified;
  std::map<std::string, Value> claimed;
  for (Value& object : objects) {
    report_repeated_kind(object, response.findings);
    check_manifest(object);
    if (doc::api_version_of(object) == kTemplateMetaApiVersion) {
      apply_template_meta(object, request, pin, response);
    } else {
      apply_manifest(std::move(object), request, pin, claimed, response);
    }
  }
  if (pin.predates(kTemplatingForV2)) return response;
  share_matches(request.extra_resources, request, response);
  share_matches(request.required_resources, request, response);
  return response;
}

Builtin::Source template_source(const Value& input) {
  return {.place = input["source"] == "FileSystem" ? input["fileSystem"]["dirPath"] : Value()};
}

constexpr Release kTemplatingReleases[] = {{0, 3, 0}, {0, 4, 1}, {0, 5, 0},  {0, 6, 0},  {0, 7, 0},
                                           {0, 8, 0}, {0, 9, 2}, {0, 10, 1}, {0, 11, 9}, {0, 12, 2}};

}  // namespace

Release first_release_with_request_field(std::string_view name) {
  if (name == "requiredResources" || name == "requiredSchemas") return kTemplatingForV2;
  return name == "credentials" ? Release{0, 9, 0} : Release{};
}

constinit const Builtin kGoTemplating{"function-go-templating", "gotemplating.fn.crossplane.io", kTemplatingReleases,
                                      run_go_templating, template_source};

}  // namespace crosscheck::compose
